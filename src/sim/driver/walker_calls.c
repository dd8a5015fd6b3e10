/* Keeps a thread's stack and its selection, and tells the call log of each change. */
#include "base/hot.h"
#include "sim/context/call_mark.h"
#include "sim/driver/walker.h"

void walker_send_mark(const struct simulation *simulation, struct walker *walker, uint64_t meaning)
{
    struct mark mark = {meaning, walker->instructions};
    if (simulation->engine)
        simulation->engine->methods->mark(walker->engine_thread, mark);
    else
        walker->listener.hear(walker->listener.context, mark, 0);
}

ALWAYS_INLINE void log_step(const struct simulation *simulation, struct walker *walker,
                            const struct code_block *block)
{
    struct call_stack *stack = &walker->stack;
    uint32_t kept = stack->kept ? stack->frames[stack->kept - 1].shown : 0;
    bool is_new = stack->depth > stack->kept && walker_selects(simulation, walker, block);
    bool has_changed = is_new || kept != walker->shown;
    walker->shown = stack->frames[stack->depth - 1].shown = kept + is_new;
    if (has_changed)
        walker_send_mark(simulation, walker,
                         call_mark(kept, is_new ? block->routine : 0) |
                             (block->enters ? CALL_MARK_MEASURED : 0));
}

ALWAYS_INLINE void step(struct simulation *simulation, struct walker *walker,
                        const struct code_block *from, const struct code_block *to,
                        const uint64_t *accesses, bool has_regions)
{
    struct call_stack *stack = &walker->stack;
    if (likely(!walker->may_switch) || !walker_step_stacks(simulation, walker, from, to))
        call_stack_step(stack, from, to);
    if (unlikely(to->switches | to->saves))
        walker_note_context(walker, to, accesses);
    if (has_regions)
        region_sets_unwind(&simulation->region_sets, &walker->where, stack->kept);
    if (stack->kept < stack->floor)
        stack->floor = 0;
    if (unlikely(to->enters)) {
        simulation->entered[to->enters - 1] = true;
        if (!stack->floor) {
            stack->floor = stack->depth;
            stack->kept = MIN(stack->kept, stack->depth - 1);
        }
    }
}

void walker_follow_calls(struct simulation *simulation, struct walker *walker,
                         const struct code_block *from, const struct code_block *to,
                         const uint64_t *accesses)
{
    step(simulation, walker, from, to, accesses, false);
    if (simulation->calls.listen)
        log_step(simulation, walker, to);
}

void walker_step_calls(struct simulation *simulation, struct walker *walker,
                       const struct code_block *from, const struct code_block *to,
                       const uint64_t *accesses)
{
    step(simulation, walker, from, to, accesses, true);
}

void walker_log_place(const struct simulation *simulation, struct walker *walker,
                      const struct code_block *block, bool has_stepped)
{
    struct call_stack *stack = &walker->stack;
    if (!simulation->calls.listen)
        return;
    if (!has_stepped)
        stack->kept = stack->depth;
    /* A selected region may start in the middle of a call that the log has not been told of. */
    const struct call_frame *top = &stack->frames[stack->depth - 1];
    if (walker->where.region_set->is_selected &&
        top->shown == (stack->depth > 1 ? top[-1].shown : 0))
        stack->kept = MIN(stack->kept, stack->depth - 1);
    log_step(simulation, walker, block);
}

void walker_announce_calls(const struct simulation *simulation, struct walker *walker,
                           uint64_t flags)
{
    const struct call_stack *stack = &walker->stack;
    for (size_t i = 0; simulation->calls.listen && i < stack->depth; i++)
        if (stack->frames[i].shown > walker->shown)
            walker_send_mark(simulation, walker,
                             call_mark(walker->shown++, stack->frames[i].routine) | flags);
}

void walker_inherit_calls(struct simulation *simulation, struct walker *child,
                          const struct walker *parent)
{
    child->previous = parent->previous;
    child->was_counted = parent->was_counted;
    child->staying = parent->staying;
    child->is_forked = true;
    open_regions_clear(&child->where);
    open_regions_init(&child->where, &simulation->region_sets, &parent->where);
    child->stack = call_stack_copy(&parent->stack);
    if (simulation->engine)
        simulation->engine->methods->resume(child->engine_thread);
    walker_announce_calls(simulation, child, 0);
}
