/* A block's copy while it is being written, and the two registers that it borrows. A borrowed
 * register is one that the current instruction does not use; the program's value waits in a spill.
 */
#ifndef TAKT_TRACE_TRANSLATOR_DRAFT_H
#define TAKT_TRACE_TRANSLATOR_DRAFT_H

#include "trace/format/result.h"
#include "trace/translator/step.h"

enum role {
    CURSOR, /* see exchange.h */
    TEMP,
    ROLES
};

/* Between blocks. Compilers use these two last, so most blocks never give them back. */
enum {
    CURSOR_HOME = R11,
    TEMP_HOME = R10,
};

/* What the translator must know to recover the program's state from a fault. It holds from a place
 * in the copy until the next mark. */
struct mark {
    uint32_t offset : 21;
    uint32_t is_cursor_saved : 1;
    uint32_t index : 9;    /* of the instruction */
    uint32_t is_check : 1; /* a fault here means that the code has changed */
    uint16_t words_left;   /* that this instruction and later ones would have written */
    uint8_t borrowed[ROLES];
};

struct draft {
    const struct step *steps;
    unsigned count;
    uint32_t number, repeat_number; /* the second is of the block that holds just a last `rep` */
    bool is_mutable, traces_accesses;
    bool stops_after_xsave; /* and its like, each of which then ends its block */
    bool aligns_checks;     /* since the program has asked for misaligned loads to fault */
    const struct result_place *result; /* may be NULL; else there is one step */
    unsigned xsave_bytes;

    struct emitter out;
    uint8_t *entry;
    unsigned index, words_left;
    uint8_t borrowed[ROLES];
    bool has_cursor, is_cursor_saved; /* it is in its register; in exchange.cursor */
    struct mark *marks;
    unsigned mark_count;
};

#define ANY_GPR UINT16_MAX

static inline const struct step *draft_step(const struct draft *draft)
{
    return &draft->steps[draft->index];
}

/* Returns one of the `allowed`: that which the role has, or else the one that is free longest. */
unsigned draft_borrow(struct draft *draft, enum role role, unsigned allowed);

/* Even if the current instruction uses it. */
void draft_borrow_exactly(struct draft *draft, enum role role, unsigned gpr);

/* Each of `gprs` that is borrowed. */
void draft_give_back(struct draft *draft, unsigned gprs);

/* So that its register can be put to another use. */
void draft_save_cursor(struct draft *draft);

/* Puts both in their homes. */
void draft_settle(struct draft *draft);

void draft_mark(struct draft *draft, bool is_check);

/* Where the next word goes. This loads the cursor, which must have been borrowed. */
struct address draft_place(struct draft *draft);
struct address draft_take_word(struct draft *draft);

#endif
