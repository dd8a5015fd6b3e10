/* Keeps a thread's stack and its selection, and tells the call log of each change. */
#include "base/hot.h"
#include "sim/context/call_mark.h"
#include "sim/driver/walker.h"
#include "trace/format/trace.h"

enum {
    STEP_LEAD = 12 /* how far ahead a step's blocks are fetched */
};

void walker_send_mark(const struct simulation *simulation, struct walker *walker, uint64_t meaning)
{
    struct mark mark = {meaning, walker->instructions};
    if (simulation->engine)
        simulation->engine->methods->mark(walker->engine_thread, mark);
    else
        walker->listener.hear(walker->listener.context, mark, 0);
}

/* Brings `shown` up to the latest step. Returns whether the log must be told, and what. */
ALWAYS_INLINE bool show_step(struct call_stack *stack, uint32_t *shown, bool is_selected,
                             const struct code_block *block, uint64_t *meaning)
{
    uint32_t kept = stack->kept ? stack->frames[stack->kept - 1].shown : 0;
    bool is_new = stack->depth > stack->kept && is_selected;
    bool has_changed = is_new || kept != *shown;
    *shown = stack->frames[stack->depth - 1].shown = kept + is_new;
    *meaning = call_mark(kept, is_new ? block->routine : 0);
    return has_changed;
}

ALWAYS_INLINE void log_step(const struct simulation *simulation, struct walker *walker,
                            const struct code_block *block)
{
    uint64_t meaning;
    bool is_selected = walker->is_plain || walker_selects(simulation, walker, block);
    if (show_step(&walker->stack, &walker->shown, is_selected, block, &meaning))
        walker_send_mark(simulation, walker, meaning | (block->enters ? CALL_MARK_MEASURED : 0));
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
    if (unlikely(to->role | walker->is_helping))
        walker_follow_helpers(simulation, walker, from, to);
}

void walker_follow_calls(struct simulation *simulation, struct walker *walker,
                         const struct code_block *from, const struct code_block *to,
                         const uint64_t *accesses)
{
    step(simulation, walker, from, to, accesses, false);
    if (simulation->calls.listen)
        log_step(simulation, walker, to);
}

/* Stops before a step that has to do with another stack. Returns how many it has followed. */
static size_t follow_on_one_stack(struct walker *walker, const struct call_step *steps,
                                  size_t count)
{
    struct mark marks[PIECE_WORDS], *mark = marks;
    struct call_stack stack = walker->stack; /* a copy can stay in registers */
    uint32_t shown = walker->shown;
    size_t done = 0;
    for (; done < count; done++) {
        const struct code_block *from = steps[done].from, *to = steps[done].to;
        if (done + STEP_LEAD < count) {
            __builtin_prefetch(&steps[done + STEP_LEAD].from->flow);
            __builtin_prefetch(&steps[done + STEP_LEAD].to->routine);
        }
        if (unlikely(to->switches || to->saves || to->role))
            break;
        if (unlikely(!call_stack_try_step(&stack, from, to))) {
            walker->stack = stack;
            call_stack_follow(&walker->stack, from, to);
            stack = walker->stack;
        }
        mark->instructions = steps[done].instructions;
        mark += show_step(&stack, &shown, true, to, &mark->meaning);
    }
    walker->stack = stack;
    walker->shown = shown;
    walker->listener.hear_untimed(walker->listener.context, marks, (size_t)(mark - marks));
    return done;
}

void walker_follow_steps(struct simulation *simulation, struct walker *walker,
                         const struct call_step *steps, size_t count)
{
    const uint64_t no_accesses = trace_block_word(0);
    for (size_t done = 0; done < count; done++) {
        if (!walker->may_switch && !walker->is_helping && simulation->calls.listen)
            done += follow_on_one_stack(walker, steps + done, count - done);
        if (done == count)
            break;
        walker->instructions = steps[done].instructions;
        walker_follow_calls(simulation, walker, steps[done].from, steps[done].to, &no_accesses);
    }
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
    child->ties.lender = parent->ties.lender;
    open_regions_clear(&child->where);
    open_regions_init(&child->where, &simulation->region_sets, &parent->where);
    child->stack = call_stack_copy(&parent->stack);
    if (simulation->engine)
        simulation->engine->methods->resume(child->engine_thread);
    walker_announce_calls(simulation, child, 0);
}
