/* Runs the core half after each block, in the lookup half's thread, and keeps the block's times. */
#ifndef TAKT_SIM_ENGINE_LOCKSTEP_H
#define TAKT_SIM_ENGINE_LOCKSTEP_H

#include "sim/model/core.h"
#include "sim/model/lookup.h"

struct lockstep {
    struct event_writer writer; /* first, so that `flush` finds the rest */
    struct core *core;          /* for which events are being written */
    struct timestamps *timestamps;
    size_t timestamp_count, capacity;
    union event events[2 * EVENTS_PER_BLOCK];
};

struct lockstep *lockstep_new(void);
void lockstep_free(struct lockstep *lockstep);

/* Runs the events that have been written, and adds their passages. */
void lockstep_catch_up(struct lockstep *lockstep);

#endif
