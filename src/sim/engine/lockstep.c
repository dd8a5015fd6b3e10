#include "sim/engine/lockstep.h"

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

void lockstep_catch_up(struct lockstep *lockstep)
{
    const union event *first = lockstep->events + lockstep->timed, *end = lockstep->writer.next;
    lockstep->timed = (size_t)(end - lockstep->events);
    if (first < end && lockstep->keeps_timestamps)
        core_run_observed(lockstep->core, first, end,
                          &(struct observer){keep, lockstep->timestamps});
    else if (first < end)
        core_run(lockstep->core, first, end);
}

void lockstep_select(struct lockstep *lockstep, struct core *core)
{
    lockstep_catch_up(lockstep);
    lockstep_clear(lockstep);
    lockstep->core = core;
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
    g_free(lockstep->events);
    g_free(lockstep);
}
