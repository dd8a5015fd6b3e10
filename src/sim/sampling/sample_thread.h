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

/* Makes the form if it is missing. */
struct block *sample_run_form(struct sample_run *run, struct sampled_block *block, enum form form);

struct sample_thread;

struct sample_thread *sample_thread_new(struct sample_run *run, struct thread_counters *counters);
void sample_thread_end(struct sample_thread *thread);
void sample_thread_resume(struct sample_thread *thread);

/* The form that counted blocks now take. */
enum form sample_thread_form(const struct sample_thread *thread);

/* As in struct engine, but the first two may return any pointer: the walker has no use for it. */
const uint64_t *sample_thread_execute(void *context, void *prepared, const uint64_t *words);
const uint64_t *sample_thread_repeat(void *context, const uint64_t *words);
void sample_thread_pause(void *context, const uint64_t *end);
void sample_thread_listen(void *context, struct mark_listener listener);
void sample_thread_mark(void *context, struct mark mark);

#endif
