/* The fast engine's insides, for the sampling engine that stands in front of it. */
#ifndef TAKT_SIM_ENGINE_FAST_ENGINE_H
#define TAKT_SIM_ENGINE_FAST_ENGINE_H

#include "sim/decode/planner.h"
#include "sim/engine/engine.h"
#include "sim/engine/handoff.h"
#include "sim/engine/lockstep.h"

enum {
    /* A block's and its string step's. That leaves the second half of a history alone. */
    HISTORY_PARTS = 2
};

struct fast_engine {
    struct engine engine;
    const struct cpu_parameters *cpu;
    struct fast_options options;
    uint32_t scheduled;
    struct planner *planner;
    struct handoff *handoff;
    struct lockstep *lockstep; /* takes its place if passages are kept */
    struct block_memory memory;
    unsigned threads;
};

struct fast_thread {
    struct lookup *lookup;
    struct lockstep *lockstep;
    struct event_writer *writer;
    struct core *core;
    struct thread_counters *counters;
};

/* Exchanges a block's history with HISTORY_PARTS parts. */
void fast_swap_history(struct block *block, struct history_part *parts);

#endif
