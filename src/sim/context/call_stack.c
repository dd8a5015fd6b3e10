#include "sim/context/call_stack.h"

enum {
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
    if (stack->depth == MAX_STACK_DEPTH) {
        cut(stack, stack->depth - 1);
        return;
    }
    stack->capacity = MIN(MAX(16, 2 * stack->capacity), MAX_STACK_DEPTH);
    stack->frames = g_renew(struct call_frame, stack->frames, stack->capacity);
}

ALWAYS_INLINE void push(struct call_stack *stack, enum frame_kind kind,
                        const struct code_block *from, const struct code_block *to)
{
    if (unlikely(stack->depth == stack->capacity))
        make_room(stack);
    call_frame_init(&stack->frames[stack->depth++], kind, from, to);
}

static void replace_top(struct call_stack *stack, const struct code_block *to, unsigned relays)
{
    call_frame_relay(top(stack), to, relays);
    stack->kept = MIN(stack->kept, stack->depth - 1);
}

/* A stub gives way to its target. On first use it goes there by way of the nameless head of its
 * table, and then of the dynamic linker's resolver. */
static void relay(struct call_stack *stack, const struct code_block *from,
                  const struct code_block *to)
{
    bool is_lazy = !to->is_named && from->is_stub && to->object == from->object;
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
    size_t lowest = MAX(excess(stack->depth, MAX_SEARCH_DEPTH), 1);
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
    size_t lowest = excess(stack->depth, MAX_SEARCH_DEPTH);
    for (size_t depth = stack->depth; depth > lowest; depth--) {
        if (stack->frames[depth - 1].routine == to->routine) {
            cut(stack, depth);
            return;
        }
    }
}

/* The depth of the frame that a return would end. */
static size_t innermost_call(const struct call_stack *stack)
{
    size_t depth = stack->depth;
    while (depth > 1 && stack->frames[depth - 1].kind == FRAME_JUMP)
        depth--;
    return depth;
}

/* The code that ends a signal takes the handler's place. A handler that was entered after an
 * indirect branch has passed for that branch's target. */
static void leave_handler(struct call_stack *stack, const struct code_block *to)
{
    size_t depth = innermost_call(stack);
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
    if (unlikely(code_block_falls_through(from, to))) {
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

/* A handler may make the interrupted code call a function, as Go's does to preempt it. When that
 * returns, the interrupted step goes on. Returns the block that it is from. */
OUT_OF_LINE static const struct code_block *leave_injected_call(struct call_stack *stack,
                                                                const struct code_block *from,
                                                                const struct code_block *to)
{
    size_t depth = innermost_call(stack);
    if (stack->frames[depth - 1].kind != FRAME_SIGNAL || depth == 1 || to->ends_signal ||
        code_block_falls_through(from, to))
        return from;
    cut(stack, depth - 1);
    return stack->frames[depth - 1].from;
}

void call_stack_follow(struct call_stack *stack, const struct code_block *from,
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
    } else if (from->flow == FLOW_RETURN && unlikely(top(stack)->kind != FRAME_CALL)) {
        from = leave_injected_call(stack, from, to);
    }
    follow(stack, from, to);
}

void call_stack_hide_new(struct call_stack *stack)
{
    top(stack)->shown = stack->kept ? stack->frames[stack->kept - 1].shown : 0;
}

bool call_stack_ends(const struct call_stack *stack, const struct code_block *from,
                     const struct code_block *to)
{
    if (from->ends_signal)
        return stack->depth == 1;
    if (from->flow != FLOW_RETURN || code_block_falls_through(from, to))
        return false;
    /* A handler that came after an indirect jump has passed for that jump's target. */
    return innermost_call(stack) == 1 &&
           (to->ends_signal ? stack->depth == 1
                            : !call_stack_landing(stack, to, false, MAX_SEARCH_DEPTH));
}

size_t call_stack_landing(const struct call_stack *stack, const struct code_block *to,
                          bool is_return, size_t reach)
{
    size_t in_function = 0;
    for (size_t depth = stack->depth; !to->is_entry && depth > excess(stack->depth, reach);
         depth--) {
        if (stack->frames[depth - 1].return_address == to->address)
            return depth - 1;
        if (in_function || is_return || stack->frames[depth - 1].routine != to->routine)
            continue;
        in_function = depth;
        /* A return may lie further down, but each exception would search the whole stack. */
        reach = MIN(reach, stack->depth - depth + LONGEST_CHAIN);
    }
    return in_function;
}

void call_stack_land(struct call_stack *stack, const struct code_block *to)
{
    stack->kept = stack->depth;
    cut(stack, call_stack_landing(stack, to, false, MAX_SEARCH_DEPTH));
    if (top(stack)->routine != to->routine)
        push(stack, FRAME_JUMP, NULL, to);
}

bool call_stacks_end_alike(const struct call_stack *a, const struct call_stack *b, size_t count)
{
    if (count > a->depth || count > b->depth)
        return false;
    for (size_t back = 1; back <= count; back++)
        if (a->frames[a->depth - back].routine != b->frames[b->depth - back].routine)
            return false;
    return true;
}

bool call_stack_copy_moved(const struct call_stack *stack, size_t depth, struct call_stack *copy)
{
    while (depth < stack->depth && !stack->frames[depth].has_moved)
        depth++;
    if (depth == stack->depth)
        return false;
    size_t count = stack->depth - depth;
    *copy = (struct call_stack){.frames =
                                    g_memdup2(stack->frames + depth, count * sizeof *stack->frames),
                                .depth = count,
                                .capacity = count,
                                .floor = stack->floor > depth ? stack->floor - depth : 0};
    for (size_t i = 0; i < count; i++)
        copy->frames[i].shown -= stack->frames[depth - 1].shown;
    copy->frames[0] = (struct call_frame){
        .routine = copy->frames[0].routine, .shown = copy->frames[0].shown, .kind = FRAME_JUMP};
    return true;
}
