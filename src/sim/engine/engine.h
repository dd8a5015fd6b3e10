/* Something that times a trace. The count engine is the absence of one. */
#ifndef TAKT_SIM_ENGINE_ENGINE_H
#define TAKT_SIM_ENGINE_ENGINE_H

#include "sim/code/code.h"
#include "sim/model/counters.h"
#include "sim/model/kernel_visit.h"
#include "sim/model/mark.h"

struct lockstep;
struct schedule_thread;

struct thread_outputs {
    struct thread_counters
        *counters;                 /* filled in by `sync`, or by the time that `finish` returns */
    struct mark_listener listener; /* hears all threads' marks in order, in one host thread */
    struct lockstep *lockstep;     /* NULL unless each block's timestamps are wanted */
    struct schedule_thread *schedule; /* NULL if the elapsed time is not wanted */
};

struct engine {
    const struct engine_methods *methods;
    metric_set modelled;
};

struct engine_methods {
    /* Returns new counters for the block, in one context. The first call for a block also prepares
     * it, and fills in what it says of engines. */
    void *(*new_counters)(struct engine *engine, struct code_block *block, bool is_counted);

    void *(*start_thread)(struct engine *engine, struct thread_outputs outputs);

    /* The next five, and `end_thread`, need the thread to be the one that was resumed last. */
    void (*resume)(void *thread);

    /* Each takes access words. `repeat` is for more iterations of the string instruction that ended
     * the last block. */
    void (*execute)(void *thread, void *counters, const uint64_t *words);
    void (*repeat)(void *thread, const uint64_t *words);
    void (*mark)(void *thread, struct mark mark);

    /* Ends each run of those calls. Their words lie back to back, up to `end`. */
    void (*pause)(void *thread, const uint64_t *end);

    /* NULL if the engine has no caches. Comes between two runs of those calls. */
    struct kernel_misses (*visit_kernel)(void *thread, const struct kernel_visit *visit);

    void (*sync)(void *thread);
    void (*end_thread)(void *thread);

    /* Comes after every thread has ended, and before any block's counters are read. */
    void (*finish)(struct engine *engine);
    void (*read_counters)(struct engine *engine, const void *counters, uint64_t executions,
                          struct instruction_counters *by_instruction);
    void (*free)(struct engine *engine);
};

struct fast_options {
    bool samples;       /* times only windows of the trace */
    bool skips_outside; /* code outside the selection does not even warm the caches */
    bool ignores_branches;
    const struct cpu_parameters *parameters; /* for caches and predictor; NULL for the CPU's own */
};

struct engine *fast_engine_new(const struct timing_tables *tables, struct fast_options options);

/* LLVM's MCA library, with the CPU's `llvm_model` and none of its corrections. */
struct engine *mca_engine_new(const struct cpu *cpu, struct error *error);

#endif
