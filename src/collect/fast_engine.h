/* The fast engine's insides, for the sampling engine that stands in front of it. */
#ifndef TAKT_COLLECT_FAST_ENGINE_H
#define TAKT_COLLECT_FAST_ENGINE_H

#include "collect/engine.h"
#include "collect/handoff.h"
#include "collect/lockstep.h"
#include "decode/planner.h"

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
    struct thread_tally *tally;
};

/* Exchanges a block's history with HISTORY_PARTS parts. */
void fast_swap_history(struct block *block, struct history_part *parts);

#endif
