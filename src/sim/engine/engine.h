/* Something that times a trace. The count engine is the absence of one. */
#ifndef TAKT_SIM_ENGINE_ENGINE_H
#define TAKT_SIM_ENGINE_ENGINE_H

#include "sim/code/code.h"
#include "sim/model/counters.h"
#include "sim/model/kernel_visit.h"
#include "sim/model/mark.h"

struct lockstep;
struct schedule_thread;
struct weave_feed;

struct thread_outputs {
    struct thread_counters
        *counters;                 /* filled in by `sync`, or by the time that `finish` returns */
    struct mark_listener listener; /* hears all threads' marks in order, in one host thread */
    struct lockstep *lockstep;     /* NULL unless each block's timestamps are wanted */
    struct schedule_thread *schedule; /* NULL if the elapsed time is not wanted */
    GArray *line_uses; /* gets those of line_uses.h, by the time that `finish` returns; or NULL */
    unsigned number;   /* by which they name the thread */
};

/* What orders a thread among its siblings, and takes time outside its core. */
enum thread_news {
    NEWS_POST, /* these four as in system_call.h, with a post's number */
    NEWS_AWAIT,
    NEWS_BLOCK,
    NEWS_SPIN,
    NEWS_EXIT,
    NEWS_KERNEL, /* these two with cycles */
    NEWS_SLEEP,
    NEWS_SUSPEND, /* its marks so far must be heard before those after a resumption of this number
                   */
    NEWS_RESUME,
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

    /* The next five, `tell` and `end_thread` need the thread to be the one that was resumed last.
     */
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

    /* NULL unless threads affect each other; `join` comes between two runs too. It starts a feed
     * if it gets none, which must later be released. Only a thread that has joined is told news. */
    struct weave_feed *(*join)(void *thread, struct weave_feed *feed);
    void (*release)(struct weave_feed *feed);
    void (*tell)(void *thread, enum thread_news news, uint64_t value);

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
    bool has_one_core;                       /* so no line moves between threads */
};

struct engine *fast_engine_new(const struct timing_tables *tables, struct fast_options options);

/* LLVM's MCA library, with the CPU's `llvm_model` and none of its corrections. */
struct engine *mca_engine_new(const struct cpu *cpu, struct error *error);

#endif
