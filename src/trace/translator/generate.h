/* Writes a block's copy:
 *
 *   move the cursor past the block's instructions and its words
 *   write the block's word
 *   for each instruction: write its accesses' words; do it
 *   go to the next copy */
#ifndef TAKT_TRACE_TRANSLATOR_GENERATE_H
#define TAKT_TRACE_TRANSLATOR_GENERATE_H

#include "trace/format/trace.h"
#include "trace/translator/draft.h"

enum {
    GENERATE_MAX_BYTES = 512 * TRACE_MAX_INSTRUCTIONS,
    GENERATE_MAX_MARKS = 3 * TRACE_MAX_INSTRUCTIONS,
};

bool generate_can_copy(const struct step *step);

/* The draft's first fields, `out` and `marks` are set. */
void generate_block(struct draft *draft);

#endif
