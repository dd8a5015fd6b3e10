/* Carries events from the lookup half to the core half, which runs in a thread of its own. The
 * order of events alone decides the result, so scheduling cannot change it. */
#ifndef TAKT_SIM_ENGINE_HANDOFF_H
#define TAKT_SIM_ENGINE_HANDOFF_H

#include "sim/model/core.h"
#include "sim/model/lookup.h"

struct handoff;

struct handoff *handoff_new(void);

/* Waits until the core half has done all that it was given. */
void handoff_free(struct handoff *handoff);

struct event_writer *handoff_writer(struct handoff *handoff);

/* What takes events, in the core half's thread. */
struct recipient {
    void (*take)(void *context, const union event *events, const union event *end);
    void *context;
};

struct recipient handoff_to_core(struct core *core);

/* The events written from now on are for this one. */
void handoff_select(struct handoff *handoff, struct recipient recipient);

/* Has the core half's thread call this, after all that it has been given. */
void handoff_call(struct handoff *handoff, void (*run)(void *), void *argument);

/* Waits until the core has run all its events. */
void handoff_wait(struct handoff *handoff, struct core *core);

/* Once the core has run its events, its ticks go into `counters` and it is freed. */
void handoff_retire(struct handoff *handoff, struct core *core, struct thread_counters *counters);

#endif
