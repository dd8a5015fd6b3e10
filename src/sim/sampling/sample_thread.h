/* One thread in the sampling engine: decides whether each block is timed, warms, or is skipped. */
#ifndef TAKT_SIM_SAMPLING_SAMPLE_THREAD_H
#define TAKT_SIM_SAMPLING_SAMPLE_THREAD_H

#include "sim/engine/fast_engine.h"
#include "sim/sampling/sample_estimate.h"

/* What outlasts a thread. Work is instructions, and a share of string instructions' accesses. */
struct sample_totals {
    struct thread_counters *counters, exact;
    uint64_t work, window_work; /* outside exact stages */
};

/* What threads share. */
struct sample_run {
    struct fast_engine *fast;
    struct arena memory, weights;
    struct sample_estimate estimate;
    GPtrArray *totals; /* of struct sample_totals */
    uint64_t windows;
    bool has_skipped;
};

struct sample_thread;

struct sample_thread *sample_thread_new(struct sample_run *run, struct thread_outputs outputs);

/* As in struct engine_methods. */
void sample_thread_resume(void *handle);
void sample_thread_execute(void *handle, void *counters, const uint64_t *words);
void sample_thread_repeat(void *handle, const uint64_t *words);
void sample_thread_mark(void *handle, struct mark mark);
void sample_thread_pause(void *handle, const uint64_t *end);
struct kernel_misses sample_thread_visit_kernel(void *handle, const struct kernel_visit *visit);
struct weave_feed *sample_thread_join(void *handle, struct weave_feed *feed);
void sample_thread_tell(void *handle, enum thread_news news, uint64_t value);
void sample_thread_sync(void *handle);
void sample_thread_end(void *handle);

#endif
