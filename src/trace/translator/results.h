/* Has a copy write the words for its one instruction's result. */
#ifndef TAKT_TRACE_TRANSLATOR_RESULTS_H
#define TAKT_TRACE_TRANSLATOR_RESULTS_H

#include "trace/translator/draft.h"

unsigned results_count_words(const struct draft *draft);

/* Before the instruction, and after it. */
void results_note_address(struct draft *draft);
void results_write(struct draft *draft);

#endif
