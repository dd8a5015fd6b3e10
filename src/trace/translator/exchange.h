/* The variables that translated code shares with the translator, and the ways in and out of that
 * code. One copy serves every thread, and lies within reach of RIP-relative operands. */
#ifndef TAKT_TRACE_TRANSLATOR_EXCHANGE_H
#define TAKT_TRACE_TRANSLATOR_EXCHANGE_H

/* For switch.S. */
#define EXCHANGE_CURSOR_SPILL 0
#define EXCHANGE_TEMP_SPILL 8
#define EXCHANGE_TARGET 16
#define EXCHANGE_EXIT 24
#define EXCHANGE_STATE 32
#define EXCHANGE_HOST_STACK 40
#define STATE_RFLAGS 136
#define STATE_XSAVE 192
#define STATE_COMPONENTS 0xe7

/* Any other exit is the number of a link. */
#define EXIT_INDIRECT (-1)
#define EXIT_BUDGET (-2)
#define EXIT_FAULT (-3)

#ifndef __ASSEMBLER__

#include "trace/translator/guest_state.h"

enum {
    INDIRECT_BUCKETS = 1 << 16
};

struct note;

struct exchange {
    uint64_t spills[2]; /* the program's values of the two borrowed registers */
    uint64_t target;    /* of an indirect branch; for EXIT_BUDGET, the block's copy */
    int32_t exit;
    int32_t spent; /* instructions, less the budget */
    struct guest_state *state;
    void *host_stack;
    uint64_t *words;
    struct note *notes;
    uint64_t fs_base, gs_base;
    uint64_t kept[8];        /* for a moment */
    uint8_t components[256]; /* each mask for xsave, without what the program is not told of */
    const uint8_t *buckets[INDIRECT_BUCKETS];
};

extern struct exchange exchange;

void switch_enter(struct guest_state *state, const uint8_t *code);

/* Each is jumped to, and makes switch_enter return. For the first, `exit` is set. The second takes
 * the cursor's spill for RCX, and the third takes the other for RAX too. */
extern const uint8_t switch_leave[], switch_leave_for_budget[], switch_leave_for_indirect[];

#endif
#endif
