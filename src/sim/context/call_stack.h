/* A thread's calls, followed from its blocks alone. docs/guide/calls.md gives the rules. */
#ifndef TAKT_SIM_CONTEXT_CALL_STACK_H
#define TAKT_SIM_CONTEXT_CALL_STACK_H

#include "base/hot.h"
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

/* call_stack_step, without its short cuts. */
void call_stack_follow(struct call_stack *stack, const struct code_block *from,
                       const struct code_block *to);

/* Field by field, as GCC would build a literal in memory, and stall in copying it. */
static inline void call_frame_init(struct call_frame *frame, enum frame_kind kind,
                                   const struct code_block *from, const struct code_block *to)
{
    frame->from = from;
    frame->return_address = kind == FRAME_CALL ? from->end : 0;
    frame->routine = to->routine;
    frame->shown = 0;
    frame->kind = kind;
    frame->relays = to->is_stub;
    frame->has_moved = false;
}

static inline void call_frame_relay(struct call_frame *frame, const struct code_block *to,
                                    unsigned relays)
{
    frame->routine = to->routine;
    frame->relays = (uint8_t)MAX(relays, to->is_stub);
}

/* Nearly all steps are a call, a return from the latest call, or a stub's jump to its function.
 * Follows those, and returns false for the others. The stack must have had its first step. */
ALWAYS_INLINE bool call_stack_try_step(struct call_stack *stack, const struct code_block *from,
                                       const struct code_block *to)
{
    size_t depth = stack->depth;
    struct call_frame *top = &stack->frames[depth - 1];
    if (unlikely(from->is_predicated || from->ends_signal))
        return false;
    if (from->flow == FLOW_RETURN) {
        if (unlikely(top->kind != FRAME_CALL || top->return_address != to->address || depth == 1 ||
                     top[-1].routine != to->routine))
            return false;
        stack->kept = stack->depth = depth - 1;
    } else if (flow_is_call(from->flow)) {
        if (unlikely((from->target != to->address && from->target) || depth == stack->capacity))
            return false;
        call_frame_init(top + 1, FRAME_CALL, from, to);
        stack->kept = stack->depth++;
    } else {
        if (from->flow != FLOW_INDIRECT_JUMP || !top->relays || !to->is_named ||
            top->routine == to->routine)
            return false;
        call_frame_relay(top, to, top->relays - 1U);
        stack->kept = depth - 1;
    }
    return true;
}

/* Follows the step from one block to the next, after which the top frame is of `to`'s routine.
 * `from` is NULL at first. A step may be left out if `from` is not `leaves` and the routine stays.
 */
ALWAYS_INLINE void call_stack_step(struct call_stack *stack, const struct code_block *from,
                                   const struct code_block *to)
{
    if (!from || !call_stack_try_step(stack, from, to))
        call_stack_follow(stack, from, to);
}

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
