#include "collect/lockstep.h"

#include <glib.h>

static void keep(void *context, const struct passage *passage)
{
    struct lockstep *lockstep = context;
    if (unlikely(lockstep->passage_count == lockstep->capacity)) {
        lockstep->capacity = MAX(EVENTS_PER_BLOCK, 2 * lockstep->capacity);
        lockstep->passages = g_renew(struct passage, lockstep->passages, lockstep->capacity);
    }
    lockstep->passages[lockstep->passage_count++] = (struct passage){
        .uop = passage->uop,
        .access = passage->access,
        .dispatch = passage->dispatch - FIRST_CYCLE,
        .ready = passage->ready - FIRST_CYCLE,
        .issue = passage->issue - FIRST_CYCLE,
        .done = excess(passage->done, FIRST_CYCLE),
        .retire = passage->retire - FIRST_CYCLE,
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
    g_free(lockstep->passages);
    g_free(lockstep);
}
