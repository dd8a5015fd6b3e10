#include "sim/engine/lockstep.h"

#include "sim/engine/shared_block.h"

static void keep(void *timestamps, const struct timestamps *seen)
{
    struct timestamps kept = *seen;
    kept.dispatch -= FIRST_CYCLE;
    kept.ready -= FIRST_CYCLE;
    kept.issue -= FIRST_CYCLE;
    kept.done = excess(kept.done, FIRST_CYCLE);
    kept.retire -= FIRST_CYCLE;
    g_array_append_val(timestamps, kept);
}

static void run(struct lockstep *lockstep, const union event *first, const union event *end)
{
    if (lockstep->keeps_timestamps)
        core_run_observed(lockstep->core, first, end,
                          &(struct observer){keep, lockstep->timestamps});
    else
        core_run(lockstep->core, first, end);
}

/* Runs a block without charging it. Returns the events after its own. */
static union event *run_uncounted(struct lockstep *lockstep, union event *events)
{
    const uint64_t word = events->mark;
    struct shared_block shared =
        event_is_stop(*events) ? shared_block_at(events) : (struct shared_block){0};
    uint64_t fetch_event = shared.header ? shared.header->fetch_event : word;
    const struct core_block *block = core_block_of(fetch_event);
    if (block->uop_count >= lockstep->scratch_uops) {
        lockstep->scratch_uops = (size_t)2 * block->uop_count + 1;
        g_free(lockstep->scratch);
        lockstep->scratch = g_malloc0(sizeof *lockstep->scratch +
                                      lockstep->scratch_uops * sizeof *lockstep->scratch->uops);
    }
    lockstep->scratch->block = block;
    events->fetch_event =
        (fetch_event >> FETCH_EVENT_SHIFT << FETCH_EVENT_SHIFT) | (uintptr_t)lockstep->scratch;
    run(lockstep, events, events + 1);
    events->mark = word;
    if (shared.header)
        return (union event *)shared.end;
    for (unsigned i = 0; i < block->uop_count; i++)
        events += block->uops[i].kind == UOP_LOAD || block->uops[i].kind == UOP_STORE;
    return events + 1;
}

static void run_woven(struct lockstep *lockstep, union event *events, const union event *end)
{
    struct event_writer *weave = lockstep->weave;
    for (union event *next; events < end; events = next) {
        next = events->mark & EVENT_IS_MARK ? events + 2 : run_uncounted(lockstep, events);
        if (weave->next + (events->mark & EVENT_IS_MARK ? 2 : 0) > weave->limit)
            weave->flush(weave);
        weave->next = mempcpy(weave->next, events, (size_t)(next - events) * sizeof *events);
    }
}

void lockstep_catch_up(struct lockstep *lockstep)
{
    union event *first = lockstep->events + lockstep->timed, *end = lockstep->writer.next;
    lockstep->timed = (size_t)(end - lockstep->events);
    if (first < end && lockstep->weave)
        run_woven(lockstep, first, end);
    else if (first < end)
        run(lockstep, first, end);
}

void lockstep_select(struct lockstep *lockstep, struct core *core, struct event_writer *weave)
{
    lockstep_catch_up(lockstep);
    lockstep_clear(lockstep);
    lockstep->core = core;
    lockstep->weave = weave;
}

void lockstep_clear(struct lockstep *lockstep)
{
    lockstep->writer.next = lockstep->events;
    lockstep->timed = 0;
    g_array_set_size(lockstep->timestamps, 0);
}

static void grow(struct event_writer *writer)
{
    struct lockstep *lockstep = (struct lockstep *)writer;
    size_t used = (size_t)(writer->next - lockstep->events);
    lockstep->events = g_renew(union event, lockstep->events, 2 * used + EVENTS_PER_BLOCK);
    *writer = (struct event_writer){lockstep->events + used, lockstep->events + 2 * used, grow};
}

struct lockstep *lockstep_new(void)
{
    struct lockstep *lockstep = g_new(struct lockstep, 1);
    union event *events = g_new(union event, (size_t)2 * EVENTS_PER_BLOCK);
    *lockstep =
        (struct lockstep){.writer = {events, events + EVENTS_PER_BLOCK, grow},
                          .events = events,
                          .keeps_timestamps = true,
                          .timestamps = g_array_new(false, false, sizeof(struct timestamps))};
    return lockstep;
}

void lockstep_free(struct lockstep *lockstep)
{
    g_array_unref(lockstep->timestamps);
    g_free(lockstep->scratch);
    g_free(lockstep->events);
    g_free(lockstep);
}
