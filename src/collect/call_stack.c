#include "collect/call_stack.h"

#include "base/hot.h"

enum {
    DEEPEST_SEARCH = 1 << 16,
    LONGEST_CHAIN = 32, /* of tail calls */
};

void call_stack_clear(struct call_stack *stack)
{
    g_free(stack->frames);
}

struct call_stack call_stack_copy(const struct call_stack *stack)
{
    struct call_stack copy = *stack;
    copy.frames = g_memdup2(stack->frames, stack->capacity * sizeof *stack->frames);
    return copy;
}

static struct call_frame *top(const struct call_stack *stack)
{
    return &stack->frames[stack->depth - 1];
}

static void cut(struct call_stack *stack, size_t depth)
{
    stack->depth = depth;
    stack->kept = MIN(stack->kept, depth);
}

OUT_OF_LINE static void make_room(struct call_stack *stack)
{
    if (stack->depth == DEEPEST_STACK) {
        cut(stack, stack->depth - 1);
        return;
    }
    stack->capacity = MIN(MAX(64, 2 * stack->capacity), DEEPEST_STACK);
    stack->frames = g_renew(struct call_frame, stack->frames, stack->capacity);
}

ALWAYS_INLINE void push(struct call_stack *stack, enum frame_kind kind,
                        const struct code_block *from, const struct code_block *to)
{
    if (unlikely(stack->depth == stack->capacity))
        make_room(stack);
    stack->frames[stack->depth++] =
        (struct call_frame){.from = from,
                            .return_address = kind == FRAME_CALL ? from->end : 0,
                            .routine = to->routine,
                            .kind = kind,
                            .relays = to->is_stub};
}

static void replace_top(struct call_stack *stack, const struct code_block *to, unsigned relays)
{
    top(stack)->routine = to->routine;
    top(stack)->relays = (uint8_t)MAX(relays, to->is_stub);
    stack->kept = MIN(stack->kept, stack->depth - 1);
}

/* A stub gives way to its target. On first use it goes there by way of the nameless head of its
 * table, and then of the dynamic linker's resolver. */
static void relay(struct call_stack *stack, const struct code_block *from,
                  const struct code_block *to)
{
    bool is_lazy =
        from->is_stub && to->object == from->object && !(to->function && to->function->symbol);
    replace_top(stack, to, is_lazy ? 2 : top(stack)->relays - 1U);
}

/* The depth of the routine's frame among those that jumps led from to the top; 0 if it has none. */
static size_t find_in_chain(const struct call_stack *stack, uint32_t routine, size_t *length)
{
    size_t depth = stack->depth;
    for (*length = 0; depth > MAX(stack->floor, 1) && stack->frames[depth - 1].kind == FRAME_JUMP;
         ++*length)
        if (stack->frames[--depth - 1].routine == routine)
            return depth;
    return 0;
}

static void jump(struct call_stack *stack, const struct code_block *from,
                 const struct code_block *to)
{
    if (top(stack)->routine == to->routine)
        return;
    if (top(stack)->relays) {
        relay(stack, from, to);
        return;
    }
    /* Either a function's cold part goes back to it, or tail calls have come round in a loop. */
    size_t length;
    size_t depth = find_in_chain(stack, to->is_entry ? top(stack)->routine : to->routine, &length);
    if (depth)
        cut(stack, depth);
    else if (length >= LONGEST_CHAIN)
        cut(stack, stack->depth - 1);
    if (top(stack)->routine != to->routine)
        push(stack, FRAME_JUMP, from, to);
}

static bool return_to(struct call_stack *stack, const struct code_block *to)
{
    size_t lowest = MAX(excess(stack->depth, DEEPEST_SEARCH), 1);
    for (size_t depth = stack->depth; depth > lowest; depth--) {
        if (stack->frames[depth - 1].return_address == to->address) {
            cut(stack, depth - 1);
            return true;
        }
    }
    return false;
}

/* A tail call goes to a function's start; only unwinding goes into another's middle. */
static void unwind(struct call_stack *stack, const struct code_block *to)
{
    if (to->is_entry || !to->function || top(stack)->relays)
        return;
    size_t lowest = excess(stack->depth, DEEPEST_SEARCH);
    for (size_t depth = stack->depth; depth > lowest; depth--) {
        if (stack->frames[depth - 1].routine == to->routine) {
            cut(stack, depth);
            return;
        }
    }
}

/* The code that ends a signal takes the handler's place. A handler that was entered after an
 * indirect branch has passed for that branch's target. */
static void leave_handler(struct call_stack *stack, const struct code_block *to)
{
    size_t depth = stack->depth;
    while (depth > 1 && stack->frames[depth - 1].kind == FRAME_JUMP)
        depth--;
    if (stack->frames[depth - 1].kind == FRAME_SIGNAL)
        cut(stack, depth);
    top(stack)->kind = FRAME_SIGNAL;
    top(stack)->return_address = 0;
    replace_top(stack, to, 0);
}

static bool is_interrupted(const struct code_block *from, const struct code_block *to)
{
    if (to->address == from->target || (to->address == from->end && !flow_is_call(from->flow)))
        return false;
    return from->target || from->flow == FLOW_NEXT;
}

static void follow(struct call_stack *stack, const struct code_block *from,
                   const struct code_block *to)
{
    if (unlikely(from->is_predicated) && to->address == from->end) {
        jump(stack, from, to);
    } else if (from->flow == FLOW_RETURN) {
        if (return_to(stack, to)) {
            if (unlikely(top(stack)->routine != to->routine))
                jump(stack, from, to);
        } else if (to->ends_signal && stack->depth > 1) {
            leave_handler(stack, to);
        } else if (top(stack)->relays) {
            /* i386's lazy resolver returns to the function that it has found. */
            jump(stack, from, to);
        } else if (to->is_entry) {
            push(stack, FRAME_SIGNAL, from, to);
        } else {
            unwind(stack, to);
            jump(stack, from, to);
        }
    } else if (unlikely(is_interrupted(from, to))) {
        /* Else the block is run again from a fault, or a handler has chosen where to go on. */
        if (to->routine != top(stack)->routine && (to->is_entry || !to->function)) {
            push(stack, FRAME_SIGNAL, from, to);
        } else {
            unwind(stack, to);
            jump(stack, from, to);
        }
    } else if (flow_is_call(from->flow)) {
        push(stack, FRAME_CALL, from, to);
    } else {
        if (from->flow == FLOW_INDIRECT_JUMP)
            unwind(stack, to);
        jump(stack, from, to);
    }
}

void call_stack_step(struct call_stack *stack, const struct code_block *from,
                     const struct code_block *to)
{
    stack->kept = stack->depth;
    if (unlikely(!from)) {
        push(stack, FRAME_JUMP, NULL, to);
        return;
    }
    if (unlikely(from->ends_signal) && top(stack)->kind == FRAME_SIGNAL && stack->depth > 1) {
        from = top(stack)->from;
        cut(stack, stack->depth - 1);
    }
    follow(stack, from, to);
}
