/* A thread as the weave sees it: a core, its clocks, and the events that it is still to run. */
#ifndef TAKT_SIM_ENGINE_STRAND_H
#define TAKT_SIM_ENGINE_STRAND_H

#include "sim/engine/engine.h"
#include "sim/engine/locks.h"
#include "sim/engine/ownership.h"
#include "sim/model/core_shared.h"

struct strand;

/* A call that is made in its place among a thread's events. */
struct __attribute__((may_alias)) strand_call {
    void (*run)(void *context, struct strand *strand, const uint64_t *arguments);
    void *context;
    uint64_t arguments[2];
};

struct strand {
    struct core *core; /* NULL once it has ended */
    struct thread_outputs outputs;
    unsigned index; /* in its group */
    /* Two clocks, as cycles ahead of the core's own, modulo 2^64. Waits are measured by the true
     * one. The woven one orders accesses, and jumps on when the weave had to go ahead without the
     * thread, so that a slow thread still meets a fast one. */
    uint64_t true_lead, woven_lead;
    uint64_t time;        /* woven, as of its latest step */
    uint64_t point;       /* its latest */
    uint64_t next_atomic; /* the core's cycle from which one on a contended line may start */
    struct claimant claimant;
    struct lock_user locks;
    uint64_t events[EVENT_COUNT];
    struct segment *first, *last;
    /* While it cannot run: the point that it needs, and the next who waits for the same strand. */
    uint64_t needs;
    struct strand *next_waiter;
    struct strand *waiters;
    uint64_t first_needed; /* by those */
};

static inline uint64_t strand_woven_time(const struct strand *strand)
{
    return core_times(strand->core).retire + strand->woven_lead;
}

static inline uint64_t strand_true_time(const struct strand *strand)
{
    return core_times(strand->core).retire + strand->true_lead;
}

/* For cycles that its core does not see. */
static inline void strand_pass(struct strand *strand, uint64_t cycles)
{
    strand->true_lead += cycles;
    strand->woven_lead += cycles;
}

/* Completes counters that have the lookup half's events. */
static inline void strand_read_counters(const struct strand *strand)
{
    struct thread_counters *counters = strand->outputs.counters;
    core_read_counters(strand->core, counters);
    for (unsigned event = 0; event < EVENT_COUNT; event++)
        counters->events[event] += strand->events[event];
}

#endif
