#include "sim/engine/lockstep.h"

#include <glib.h>

static void keep(void *context, const struct timestamps *timestamps)
{
    struct lockstep *lockstep = context;
    if (unlikely(lockstep->timestamp_count == lockstep->capacity)) {
        lockstep->capacity = MAX(EVENTS_PER_BLOCK, 2 * lockstep->capacity);
        lockstep->timestamps = g_renew(struct timestamps, lockstep->timestamps, lockstep->capacity);
    }
    lockstep->timestamps[lockstep->timestamp_count++] = (struct timestamps){
        .uop = timestamps->uop,
        .access = timestamps->access,
        .dispatch = timestamps->dispatch - FIRST_CYCLE,
        .ready = timestamps->ready - FIRST_CYCLE,
        .issue = timestamps->issue - FIRST_CYCLE,
        .done = excess(timestamps->done, FIRST_CYCLE),
        .retire = timestamps->retire - FIRST_CYCLE,
    };
}

void lockstep_catch_up(struct lockstep *lockstep)
{
    core_run_observed(lockstep->core, lockstep->events, lockstep->writer.next,
                      &(struct observer){keep, lockstep});
    lockstep->writer.next = lockstep->events;
}

static void flush(struct event_writer *writer)
{
    lockstep_catch_up((struct lockstep *)writer);
}

struct lockstep *lockstep_new(void)
{
    struct lockstep *lockstep = g_new0(struct lockstep, 1);
    lockstep->writer =
        (struct event_writer){lockstep->events, lockstep->events + EVENTS_PER_BLOCK, flush};
    return lockstep;
}

void lockstep_free(struct lockstep *lockstep)
{
    g_free(lockstep->timestamps);
    g_free(lockstep);
}
