/* Writes a block's copy:
 *
 *   leave if the budget is spent; else spend the block's instructions
 *   write the block's word, and move the cursor past all of its words
 *   for each instruction: write its accesses' words; do it
 *   go to the next copy */
#ifndef TAKT_TRACE_TRANSLATOR_GENERATE_H
#define TAKT_TRACE_TRANSLATOR_GENERATE_H

#include "trace/format/trace.h"
#include "trace/translator/draft.h"

enum {
    GENERATE_MAX_BYTES = 512 * TRACE_MAX_INSTRUCTIONS,
    GENERATE_MAX_MARKS = 3 * TRACE_MAX_INSTRUCTIONS,
    /* A block's, three accesses', and two 512-bit results'. */
    GENERATE_MAX_WORDS_PER_STEP = 1 + 3 + 32,
};

/* The draft's first fields, `out` and `marks` are set. */
void generate_block(struct draft *draft);

#endif
