/* core.c's rules, arranged for speed. The state stays in the host's registers, each common shape of
 * micro-op has a routine of its own, and all that is rare goes to the plain path. */
#include "sim/model/core_state.h"

/* Every call out of the loop is between these two, so that nothing has to be kept across it. */
ALWAYS_INLINE void save(struct core *core, const struct pipeline *now)
{
    core->pipeline = *now;
}

ALWAYS_INLINE void restore(const struct core *core, struct pipeline *now)
{
    *now = core->pipeline;
}

/* Makes the compiler take a value as it is. Otherwise it keeps each address that it can derive from
 * a pointer in a register of its own, and runs out of them. */
#define OPAQUE(value) __asm__("" : "+r"(value))

/* As ports_claim_after, with less to do for each full cycle. */
ALWAYS_INLINE void claim_after(struct core *core, struct pipeline *now, const struct uop *uop)
{
    struct ports *ports = &core->ports;
    struct full_span *span = ports_span(ports, uop);
    uint64_t wanted = (uint64_t)(int64_t)(int32_t)uop->ports;
    uint64_t cycle = now->issue, from = cycle - 1;
    do {
        if (++cycle - span->from < span->to - span->from) {
            cycle = span->to;
            from = MIN(from, span->from);
        }
        if (unlikely(cycle - now->issue >= PORT_CYCLES)) {
            save(core, now);
            core->pipeline.issue = ports_claim_after(ports, uop, now->issue);
            restore(core, now);
            return;
        }
    } while (!(ports->free[cycle % PORT_CYCLES] & wanted));
    ports_try(ports, uop, cycle);
    span->from = from;
    span->to = now->issue = cycle;
}

ALWAYS_INLINE void claim(struct core *core, struct pipeline *now, const struct uop *uop)
{
    if (unlikely(!ports_try(&core->ports, uop, now->issue)))
        claim_after(core, now, uop);
}

ALWAYS_INLINE uint64_t load(struct core *core, struct pipeline *now, const struct uop *uop,
                            const struct access *access)
{
    if (likely(!access->flags) && likely(!core->load_waits[uop->dependence_entry]) &&
        likely(core->stores_addressed[access->store] <= now->issue) &&
        likely(mshrs_ready(&core->mshrs, access->line) <= now->issue))
        return later(now->issue + access->latency,
                     core->stores_ready[access->store] + access->forward);
    save(core, now);
    uint64_t done = core_load(core, uop, *access);
    restore(core, now);
    return done;
}

ALWAYS_INLINE void finish(struct core *core, struct pipeline *now, const struct uop *uop,
                          const union event **events, uint64_t *account, enum issue_style style,
                          enum shape shape)
{
    uint64_t done = now->issue;
    if (shape == SHAPE_LOAD) {
        done = load(core, now, uop, &(*events)->access);
        ++*events;
    } else if (shape == SHAPE_STORE) {
        store(core, now, uop, (*events)++->access);
    } else if (shape == SHAPE_ROB_CHECK) {
        wait_for_room(core, now, uop->claims, uop->integer_results, uop->vector_results);
    } else if (shape == SHAPE_HELD) {
        for (unsigned i = 1; i < uop->hold; i++)
            claim(core, now, uop);
        if (now->issue > done)
            now->issue = ports_run_start(uop, done, now->issue);
        limit_backlog(core, now);
        done = now->issue;
    }
    done += uop->latency;
    core->registers[uop->writes[0]] = done;
    core->registers[uop->writes[1]] = done;
    if (style == IN_ORDER && uop->ports != PORT_FREE)
        now->dispatch = later(now->dispatch, (now->issue - uop->slack) << TICK_BITS);

    uint64_t slots = uop->slots, width = slots * core->slot_ticks;
    now->slot += slots;
    now->dispatch += width;
    now->retire += width;
    uint64_t gap = (done << TICK_BITS) - now->retire;
    gap = (int64_t)gap < 0 ? 0 : gap;
    OPAQUE(gap);
    *account += gap;
    *now->slot = now->retire += gap;
}

ALWAYS_INLINE void execute(struct core *core, struct pipeline *now, const struct uop *uop,
                           const union event **events, enum issue_style style, enum shape shape)
{
    if (style == IN_ORDER && uop->leads)
        now->dispatch = next_whole_cycle(now->dispatch);
    uint64_t ready = now->dispatch >> TICK_BITS;
    if (shape != SHAPE_ROB_CHECK) {
        if (shape != SHAPE_PLAIN && shape != SHAPE_LOAD)
            ready = later(ready, core->registers[uop->reads[2]]);
        ready = later(ready, core->registers[uop->reads[1]]);
        OPAQUE(ready);
        ready = later(ready, core->registers[uop->reads[0]]);
    }
    now->issue = ready;
    uint32_t port = style == ROUND_ROBIN ? ports_bind(uop, &now->rotation) : 0;
    if (likely(style == ROUND_ROBIN ? ports_try_one(&core->ports, port, ready)
                                    : ports_try(&core->ports, uop, ready))) {
        finish(core, now, uop, events, &counters_of(core, uop)->dependency, style, shape);
    } else {
        now->issue += style != ROUND_ROBIN;
        if (style != ROUND_ROBIN || !ports_wait_for_one(&core->ports, uop, port, &now->issue))
            claim(core, now, uop);
        finish(core, now, uop, events, &counters_of(core, uop)->ports, style, shape);
    }
}

ALWAYS_INLINE void execute_block(struct core *core, struct pipeline *now,
                                 const struct core_block *block, const union event **events,
                                 enum issue_style style)
{
    const struct uop *uop = block->uops;
    for (unsigned shape = block->first_shape;; shape = uop++->next_shape) {
        OPAQUE(uop);
        if (shape & SHAPE_PLAIN) {
            execute(core, now, uop, events, style, SHAPE_PLAIN);
        } else if (shape & SHAPE_LOAD) {
            execute(core, now, uop, events, style, SHAPE_LOAD);
        } else if (shape & SHAPE_END) {
            return;
        } else if (shape & SHAPE_STORE) {
            execute(core, now, uop, events, style, SHAPE_STORE);
        } else if (shape & SHAPE_THREE_SOURCES) {
            execute(core, now, uop, events, style, SHAPE_THREE_SOURCES);
        } else if (shape & SHAPE_ROB_CHECK) {
            execute(core, now, uop, events, style, SHAPE_ROB_CHECK);
        } else if (shape & SHAPE_HELD) {
            execute(core, now, uop, events, style, SHAPE_HELD);
        } else {
            save(core, now);
            *events = core_execute(core, uop, *events);
            restore(core, now);
        }
    }
}

ALWAYS_INLINE bool is_usual_fetch_event(const struct core *core, const struct pipeline *now,
                                        union event event)
{
    return likely(!(event.mark & (EVENT_IS_MARK | EVENT_IS_STOP))) &&
           likely(!(fetch_event_of(event) & FETCH_EVENT_MISPREDICTED)) &&
           likely(counters_in(event)->is_counted == core->is_counting) &&
           likely(now->slot < core->retired + SLOT_HISTORY);
}

ALWAYS_INLINE void run(struct core *core, const union event *events, const union event *end,
                       enum issue_style style)
{
    struct pipeline now;
    restore(core, &now);
    while (events < end) {
        if (!is_usual_fetch_event(core, &now, *events)) {
            save(core, &now);
            events = core_start_block(core, events, end);
            restore(core, &now);
            if (events == end)
                break;
        }
        const struct core_block *block = wait_for_fetch(core, &now, *events++);
        execute_block(core, &now, block, &events, style);
        end_block(core, &now);
    }
    save(core, &now);
}

TUNED_FOR_HOST void core_run(struct core *core, const union event *events, const union event *end)
{
    if (core->style == IN_ORDER)
        run(core, events, end, IN_ORDER);
    else if (core->style == ANY_PORT)
        run(core, events, end, ANY_PORT);
    else
        run(core, events, end, ROUND_ROBIN);
}
