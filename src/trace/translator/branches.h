/* Writes the end of a block's copy. The program's stack holds its own return addresses. */
#ifndef TAKT_TRACE_TRANSLATOR_BRANCHES_H
#define TAKT_TRACE_TRANSLATOR_BRANCHES_H

#include "trace/translator/draft.h"

/* For the current instruction, from STEP_STOP on: before its mark, and in place of its copy. */
void branches_borrow(struct draft *draft);
void branches_write(struct draft *draft);

void branches_go_to(struct draft *draft, uint64_t target);
void branches_stop_after(struct draft *draft, enum stop_reason reason);

#endif
