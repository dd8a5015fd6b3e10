/* The variables that translated code shares with the translator, and the ways in and out of that
 * code. One copy serves every thread, and lies within reach of RIP-relative operands. */
#ifndef TAKT_TRACE_TRANSLATOR_EXCHANGE_H
#define TAKT_TRACE_TRANSLATOR_EXCHANGE_H

/* For switch.S. */
#define EXCHANGE_RCX 0
#define EXCHANGE_TARGET 8
#define EXCHANGE_EXIT 16
#define EXCHANGE_STATE 24
#define EXCHANGE_HOST_STACK 32
#define STATE_RFLAGS 136
#define STATE_XSAVE 192
#define STATE_COMPONENTS 0xe7

/* Any other exit is the number of a link. */
#define EXIT_INDIRECT (-1)
#define EXIT_FAULT (-2)

#ifndef __ASSEMBLER__

#include "trace/translator/translator.h"

enum {
    INDIRECT_BUCKETS = 1 << 16,
    /* Branches that go on within a page do not look at the budget. */
    MAX_STEPS = TRANSLATOR_MAX_BUDGET + 2 * 4096,
    MAX_WORDS_PER_STEP = 1 + 3 + 32, /* a block's, three accesses', and two 512-bit results' */
};

struct note;

/* GS points to `words`. The cursor's low half is an offset in those, and its high half counts the
 * instructions that have run, less the budget. So one addition moves both. */
struct exchange {
    uint64_t rcx; /* the program's, during an indirect branch */
    uint64_t target;
    int32_t exit;
    struct guest_state *state;
    void *host_stack;
    uint64_t spills[2]; /* the program's values of the two borrowed registers */
    uint64_t cursor;    /* while no register has it */
    struct note *notes;
    uint64_t fs_base, gs_base;
    uint64_t stops_at_spins;
    uint64_t xsave_area;     /* the latest */
    uint64_t kept[8];        /* for a moment */
    uint8_t components[256]; /* each mask for xsave, without what the program is not told of */
    const uint8_t *buckets[INDIRECT_BUCKETS];
    alignas(64) uint64_t words[MAX_STEPS * MAX_WORDS_PER_STEP];
};

extern struct exchange exchange;

static inline uint64_t cursor_step(unsigned instructions, unsigned words)
{
    return (uint64_t)instructions << 32 | words * sizeof(uint64_t);
}

void switch_enter(struct guest_state *state, const uint8_t *code);

/* Each is jumped to, and makes switch_enter return. For the first, `exit` is set; for the second,
 * `rcx` is, and TEMP holds the target. */
extern const uint8_t switch_leave[], switch_leave_for_indirect[];

#endif
#endif
