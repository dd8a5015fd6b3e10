#include "trace/translator/draft.h"

#include "trace/translator/exchange.h"

void draft_save_cursor(struct draft *draft)
{
    if (!draft->is_cursor_saved)
        emit_store(&draft->out, at_variable(&exchange.cursor), draft->borrowed[CURSOR], 8);
    draft->is_cursor_saved = true;
}

static void give_back(struct draft *draft, enum role role)
{
    if (draft->borrowed[role] == NO_GPR)
        return;
    if (role == CURSOR)
        draft_save_cursor(draft);
    emit_load(&draft->out, draft->borrowed[role], at_variable(&exchange.spills[role]), 8);
    draft->borrowed[role] = NO_GPR;
    draft->has_cursor &= role != CURSOR;
}

void draft_give_back(struct draft *draft, unsigned gprs)
{
    for (enum role role = 0; role < ROLES; role++)
        if (gprs >> draft->borrowed[role] & 1)
            give_back(draft, role);
}

void draft_borrow_exactly(struct draft *draft, enum role role, unsigned gpr)
{
    if (draft->borrowed[role] == gpr)
        return;
    give_back(draft, role);
    draft_give_back(draft, 1U << gpr);
    emit_store(&draft->out, at_variable(&exchange.spills[role]), gpr, 8);
    draft->borrowed[role] = (uint8_t)gpr;
}

unsigned draft_borrow(struct draft *draft, enum role role, unsigned allowed)
{
    if (allowed >> draft->borrowed[role] & 1)
        return draft->borrowed[role];
    unsigned other = draft->borrowed[role == TEMP ? CURSOR : TEMP];
    unsigned idle = allowed & ~(draft_step(draft)->gprs | 1U << RSP);
    if (idle != 1U << other)
        idle &= ~(1U << other);
    for (unsigned i = draft->index + 1; i < draft->count && idle & ~draft->steps[i].gprs; i++)
        idle &= ~draft->steps[i].gprs;
    unsigned usual = role == TEMP ? TEMP_HOME : CURSOR_HOME;
    unsigned gpr = idle >> usual & 1 ? usual : (unsigned)__builtin_ctz(idle);
    draft_borrow_exactly(draft, role, gpr);
    return gpr;
}

void draft_mark(struct draft *draft, bool is_check)
{
    draft->marks[draft->mark_count++] =
        (struct mark){.offset = (uint32_t)(draft->out.at - draft->entry),
                      .is_cursor_saved = draft->is_cursor_saved,
                      .index = draft->index,
                      .is_check = is_check,
                      .words_left = (uint16_t)draft->words_left,
                      .borrowed = {draft->borrowed[CURSOR], draft->borrowed[TEMP]}};
}

static void load_cursor(struct draft *draft)
{
    if (!draft->has_cursor)
        emit_load(&draft->out, draft->borrowed[CURSOR], at_variable(&exchange.cursor), 8);
    draft->has_cursor = true;
}

void draft_settle(struct draft *draft)
{
    draft_borrow_exactly(draft, CURSOR, CURSOR_HOME);
    draft_borrow_exactly(draft, TEMP, TEMP_HOME);
    load_cursor(draft);
}

struct address draft_place(struct draft *draft)
{
    load_cursor(draft);
    struct address place =
        at_offset(draft->borrowed[CURSOR], -(int32_t)(draft->words_left * sizeof(uint64_t)));
    place.has_gs = place.is_narrow = true;
    return place;
}

struct address draft_take_word(struct draft *draft)
{
    struct address place = draft_place(draft);
    draft->words_left--;
    return place;
}
