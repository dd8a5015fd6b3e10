/* Has a copy write the words for each instruction's accesses, or else a note of them. */
#ifndef TAKT_TRACE_TRANSLATOR_ACCESSES_H
#define TAKT_TRACE_TRANSLATOR_ACCESSES_H

#include "trace/translator/draft.h"
#include "trace/translator/notes.h"

unsigned accesses_count_words(const struct draft *draft, const struct step *step);

/* For a step that has a memory operand. */
enum note_kind accesses_kind_of_note(const struct step *step);

/* Before the current instruction: the first borrows the registers that the second needs. */
void accesses_borrow(struct draft *draft);
void accesses_write(struct draft *draft);

/* After it. A note counts only now, so a fault leaves none. */
void accesses_finish(struct draft *draft);

#endif
