/* Keeps a thread's stack and its selection, and tells the call log of each change. */
#include "base/hot.h"
#include "collect/call_log.h"
#include "collect/walker.h"

void walker_send_mark(const struct collector *collector, struct walker *walker, uint64_t meaning)
{
    struct mark mark = {meaning, walker->instructions};
    if (collector->engine && collector->engine->mark)
        collector->engine->mark(walker->engine_thread, mark);
    else
        walker->listener.hear(walker->listener.context, mark, 0);
}

ALWAYS_INLINE void log_step(const struct collector *collector, struct walker *walker,
                            const struct code_block *block)
{
    struct call_stack *stack = &walker->stack;
    uint32_t kept = stack->kept ? stack->frames[stack->kept - 1].shown : 0;
    bool is_new = stack->depth > stack->kept && walker_selects(collector, walker, block);
    bool has_changed = is_new || kept != walker->shown;
    walker->shown = stack->frames[stack->depth - 1].shown = kept + is_new;
    if (has_changed)
        walker_send_mark(collector, walker,
                         call_mark(kept, is_new ? block->routine : 0) |
                             (block->enters ? CALL_MARK_MEASURED : 0));
}

ALWAYS_INLINE void step(struct collector *collector, struct walker *walker,
                        const struct code_block *from, const struct code_block *to,
                        const uint64_t *accesses, bool has_regions)
{
    struct call_stack *stack = &walker->stack;
    if (likely(!walker->may_switch) || !walker_step_stacks(collector, walker, from, to))
        call_stack_step(stack, from, to);
    if (unlikely(to->switches | to->saves))
        walker_note_context(walker, to, accesses);
    if (has_regions)
        zones_unwind(&collector->zones, &walker->where, stack->kept);
    if (stack->kept < stack->floor)
        stack->floor = 0;
    if (unlikely(to->enters)) {
        collector->entered[to->enters - 1] = true;
        if (!stack->floor) {
            stack->floor = stack->depth;
            stack->kept = MIN(stack->kept, stack->depth - 1);
        }
    }
}

void walker_follow_calls(struct collector *collector, struct walker *walker,
                         const struct code_block *from, const struct code_block *to,
                         const uint64_t *accesses)
{
    step(collector, walker, from, to, accesses, false);
    if (collector->calls)
        log_step(collector, walker, to);
}

void walker_step_calls(struct collector *collector, struct walker *walker,
                       const struct code_block *from, const struct code_block *to,
                       const uint64_t *accesses)
{
    step(collector, walker, from, to, accesses, true);
}

void walker_log_place(const struct collector *collector, struct walker *walker,
                      const struct code_block *block, bool has_stepped)
{
    struct call_stack *stack = &walker->stack;
    if (!collector->calls)
        return;
    if (!has_stepped)
        stack->kept = stack->depth;
    /* A selected region may start in the middle of a call that the log has not been told of. */
    const struct call_frame *top = &stack->frames[stack->depth - 1];
    if (walker->where.zone->is_selected && top->shown == (stack->depth > 1 ? top[-1].shown : 0))
        stack->kept = MIN(stack->kept, stack->depth - 1);
    log_step(collector, walker, block);
}

void walker_announce_calls(const struct collector *collector, struct walker *walker, uint64_t flags)
{
    const struct call_stack *stack = &walker->stack;
    for (size_t i = 0; collector->calls && i < stack->depth; i++)
        if (stack->frames[i].shown > walker->shown)
            walker_send_mark(collector, walker,
                             call_mark(walker->shown++, stack->frames[i].routine) | flags);
}

void walker_inherit_calls(struct collector *collector, struct walker *child,
                          const struct walker *parent)
{
    child->previous = parent->previous;
    child->was_counted = parent->was_counted;
    child->staying = parent->staying;
    child->is_forked = true;
    child->previous_form = parent->previous_form;
    whereabouts_clear(&child->where);
    whereabouts_init(&child->where, &collector->zones, &parent->where);
    child->stack = call_stack_copy(&parent->stack);
    if (collector->engine)
        collector->engine->resume(collector->engine, child->engine_thread);
    walker_announce_calls(collector, child, 0);
}
