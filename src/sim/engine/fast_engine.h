/* The fast engine's insides, for the sampling engine that stands in front of it. */
#ifndef TAKT_SIM_ENGINE_FAST_ENGINE_H
#define TAKT_SIM_ENGINE_FAST_ENGINE_H

#include "sim/decode/planner.h"
#include "sim/engine/engine.h"
#include "sim/engine/handoff.h"
#include "sim/engine/lockstep.h"
#include "sim/engine/strand.h"

struct fast_engine {
    struct engine engine;
    const struct cpu_parameters *cpu;
    struct fast_options options;
    uint32_t scheduled, vector_queue;
    struct planner *planner;
    struct handoff *handoff; /* NULL until a thread is pipelined */
    struct block_memory memory;
};

/* A simulated core, with its caches and all that it has learnt. Its second half runs in the
 * handoff's thread, unless it has a lockstep. */
struct fast_thread {
    const struct fast_engine *engine;
    struct lookup *lookup;
    struct core *core;
    struct event_writer *writer;
    struct handoff *handoff;
    struct thread_outputs outputs;
    /* Once it has joined. Its core is then the strand's, and that of a lockstep only a copy. */
    struct weave_feed *feed;
    struct strand *strand;
    bool is_blocked;
};

#endif
