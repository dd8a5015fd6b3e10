/* A thread's calls, followed from its blocks alone. docs/guide/calls.md gives the rules. */
#ifndef TAKT_SIM_CONTEXT_CALL_STACK_H
#define TAKT_SIM_CONTEXT_CALL_STACK_H

#include "sim/code/code.h"

enum {
    /* Bounds the memory for programs that call and never return. */
    CALL_DEPTH_BITS = 22,
    MAX_STACK_DEPTH = (1 << CALL_DEPTH_BITS) - 1,
    MAX_SEARCH_DEPTH = 1 << 16,
};

enum frame_kind {
    FRAME_CALL,
    FRAME_JUMP, /* it ends with the frame below it */
    FRAME_SIGNAL,
};

struct call_frame {
    const struct code_block *from; /* NULL for a thread's first */
    uint64_t return_address;       /* 0 unless it is a FRAME_CALL */
    uint32_t routine;
    uint32_t shown; /* for the stack's user */
    uint8_t kind;
    uint8_t relays; /* how many jumps of the dynamic linker's may still take its place */
    bool has_moved; /* its caller had just set the stack pointer */
};

/* Start with all zeros. */
struct call_stack {
    struct call_frame *frames;
    size_t depth, capacity;
    size_t kept;  /* the frames that the last step left alone; at most one more is new */
    size_t floor; /* a loop of tail calls ends none of this many frames */
};

void call_stack_clear(struct call_stack *stack);
struct call_stack call_stack_copy(const struct call_stack *stack);

/* Follows the step from one block to the next, after which the top frame is of `to`'s routine.
 * `from` is NULL at first. A step may be left out if `from` is not `leaves` and the routine stays.
 */
void call_stack_step(struct call_stack *stack, const struct code_block *from,
                     const struct code_block *to);

/* Makes the frame that the last step added, if any, add nothing to `shown`. */
void call_stack_hide_new(struct call_stack *stack);

/* Whether this step leaves the stack's first function. */
bool call_stack_ends(const struct call_stack *stack, const struct code_block *from,
                     const struct code_block *to);

/* The depth of the call, among the top `reach`, that would go on at `to`; 0 if there is none.
 * Unless it `is_return`, that may be anywhere within the call's function. */
size_t call_stack_landing(const struct call_stack *stack, const struct code_block *to,
                          bool is_return, size_t reach);

/* The step to `to` from another stack. There must be a landing. */
void call_stack_land(struct call_stack *stack, const struct code_block *to);

/* Whether the top `count` frames of both are of the same functions. */
bool call_stacks_end_alike(const struct call_stack *a, const struct call_stack *b, size_t count);

/* Copies the frames from the first one above `depth` that `has_moved`, if there is one. */
bool call_stack_copy_moved(const struct call_stack *stack, size_t depth, struct call_stack *copy);

#endif
