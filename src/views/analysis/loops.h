/* The loops of a function, from the instructions of it that ran. */
#ifndef TAKT_VIEWS_ANALYSIS_LOOPS_H
#define TAKT_VIEWS_ANALYSIS_LOOPS_H

#include "machine/llvm/disassembler.h"
#include "profile/inlines.h"
#include "sim/decode/decoded.h"

#include <glib.h>

struct code_tools {
    struct decode_cache *decoder;
    struct disassembler *disassembler;
};

static inline const struct decoded *row_decoded(const struct code_tools *tools,
                                                const struct profile_row *row)
{
    return decode_cache_get(tools->decoder, row->code, row->code_size);
}

/* The text lives until the next call. */
static inline const char *row_text(const struct code_tools *tools, const struct profile_row *row)
{
    return disassembler_text(tools->disassembler, row->code, row->code_size, row->address);
}

/* Its inner loops, and the functions that it calls, are no part of it. */
struct loop {
    GPtrArray *rows; /* of its instructions, in order of flow; at least one */
    uint64_t iterations;
    struct costs costs;
    const struct inline_frame *inlined; /* in which the source has the loop; set by why_loops */
    bool has_inner_loops;               /* that run at least half as often as it does */
    bool has_calls;                     /* likewise */
};

/* Appends a struct loop for each; the caller frees their `rows`. `rows` are one function's
 * instructions, by address. */
void loops_find(const struct code_tools *tools, const struct profile_row *const *rows,
                unsigned count, GArray *loops);

#endif
