/* Runs the core half in the lookup half's thread, a block at a time, so that each can be observed.
 */
#ifndef TAKT_SIM_ENGINE_LOCKSTEP_H
#define TAKT_SIM_ENGINE_LOCKSTEP_H

#include "sim/model/core.h"
#include "sim/model/lookup.h"

#include <glib.h>

struct lockstep {
    struct event_writer writer; /* first, so that `flush` finds the rest */
    struct core *core;
    struct event_writer *weave; /* or NULL */
    struct core_counters *scratch;
    size_t scratch_uops;
    union event *events;
    size_t timed; /* how many of them the core has had */
    bool keeps_timestamps;
    GArray *timestamps; /* since the last `lockstep_clear`, as are the events */
};

struct lockstep *lockstep_new(void);
void lockstep_free(struct lockstep *lockstep);

/* A weave runs too late to be observed. So it gets the events of a thread with siblings, and does
 * the counting, while `core` only gives timestamps, in which no line is fought over. */
void lockstep_select(struct lockstep *lockstep, struct core *core, struct event_writer *weave);
void lockstep_catch_up(struct lockstep *lockstep);

/* Forgets all that the core has had. */
void lockstep_clear(struct lockstep *lockstep);

#endif
