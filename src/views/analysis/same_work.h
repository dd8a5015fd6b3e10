/* Whether a function executed the same instructions in two builds, each as often, once addresses
 * and padding are set aside. An address that is not recognised as one counts as other work. */
#ifndef TAKT_VIEWS_ANALYSIS_SAME_WORK_H
#define TAKT_VIEWS_ANALYSIS_SAME_WORK_H

#include "machine/llvm/disassembler.h"
#include "views/analysis/match.h"

struct sameness {
    bool is_same_work;
    /* If so, whether its code lies elsewhere in its page, and static data that it names elsewhere
     * in a cache line. */
    bool has_code_moved, has_data_moved;
};

/* Each side's code is an array of struct indexed_instruction. */
struct sameness compare_work(struct disassembler *disassembler, GArray *const code[SIDE_COUNT]);

#endif
