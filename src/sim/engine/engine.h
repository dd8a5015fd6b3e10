/* Something that times a trace. The count engine is the absence of one. */
#ifndef TAKT_SIM_ENGINE_ENGINE_H
#define TAKT_SIM_ENGINE_ENGINE_H

#include "profile/costs.h"
#include "sim/decode/decoded.h"
#include "sim/model/counters.h"
#include "sim/model/mark.h"

struct timestamps;

/* What an engine keeps in a block for the thread that ran it last. All zeros before any has. */
struct block_history {
    struct history_part {
        uint64_t words[3];
        struct pairing *pairings; /* to be freed by g_free */
    } parts[4];
};

struct engine {
    metric_set modelled;

    /* False for an instruction that gets only a default timing. */
    bool (*has_model)(struct engine *engine, const struct decoded *decoded);

    /* Returns the engine's form of a block, and each instruction's micro-ops. */
    void *(*prepare)(struct engine *engine, uint64_t address,
                     const struct decoded *const *instructions, unsigned count, bool is_counted,
                     uint8_t *uops);

    /* `counters` is filled in by the time that `finish` returns. */
    void *(*start_thread)(struct engine *engine, struct thread_counters *counters);
    void (*end_thread)(struct engine *engine, void *thread);

    /* Comes before each run of the two calls below, and returns their context. */
    void *(*resume)(struct engine *engine, void *thread);

    /* Each takes access words, and may return the block word that follows them. `repeat` is for
     * more rounds of the string instruction that ended the last block. */
    const uint64_t *(*execute)(void *context, void *block, const uint64_t *words);
    const uint64_t *(*repeat)(void *context, const uint64_t *words);

    /* May be NULL. Ends each run of those calls. Their words lie back to back, up to `end`. */
    void (*pause)(void *context, const uint64_t *end);

    /* May be NULL. If the first is called before any thread starts, the second gives the times of
     * the block that was executed last. */
    void (*keep_timestamps)(struct engine *engine);
    const struct timestamps *(*timestamps)(struct engine *engine, size_t *count);

    /* May be NULL. A mark follows `resume`. The listener
     * hears the marks of all threads in order, and from one thread of the host's. */
    void (*listen)(void *thread, struct mark_listener listener);
    void (*mark)(void *thread, struct mark mark);

    /* May be NULL. Exchanges a block's history with the one given. */
    void (*swap_history)(void *block, struct block_history *history);

    /* May be NULL. The ticks of all that a running thread has executed. */
    uint64_t (*ticks_so_far)(struct engine *engine, void *thread);

    /* Comes after every thread has ended, and before any tally is read. */
    void (*finish)(struct engine *engine);
    void (*read_counters)(struct engine *engine, const void *block, uint64_t executions,
                          struct instruction_counters *by_instruction);
    void (*free)(struct engine *engine);
};

struct fast_options {
    bool samples;       /* times only windows of the trace */
    bool skips_outside; /* code outside the selection does not even warm the caches */
};

struct engine *fast_engine_new(const struct timing_tables *tables, struct fast_options options);

/* LLVM's MCA library, with the CPU's `llvm_model` and none of its corrections. */
struct engine *mca_engine_new(const struct cpu *cpu, struct error *error);

#endif
