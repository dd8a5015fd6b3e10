/* A sink for a trace of single instructions with their results. It joins them into the blocks that
 * a plain run has, so that the timing is the same, and passes those on without the results. */
#ifndef TAKT_TRACE_VALUES_JOINER_H
#define TAKT_TRACE_VALUES_JOINER_H

#include "trace/format/sink.h"
#include "trace/values/locator.h"

/* An instruction that computes something. */
struct producer {
    unsigned index; /* in its block */
    struct result result;
    bool is_misread; /* it was taken for another instruction, so its results mean nothing */
    void *note;      /* the caller's; NULL at first */
};

struct joined_block {
    unsigned missed; /* instructions that have a result, but were taken for others */
    unsigned producer_count;
    struct producer producers[];
};

struct produced {
    bool is_known; /* false if it is unreadable, or a signal or a fault came first */
    uint64_t value[RESULT_MAX_BYTES / sizeof(uint64_t)];
};

struct joiner;

/* Sets `is_damaged` if the trace makes no sense. */
struct joiner *joiner_new(const struct locator *locator, struct trace_sink next, bool *is_damaged);
void joiner_free(struct joiner *joiner);

struct trace_sink joiner_sink(struct joiner *joiner);

/* By its number in the next sink. */
struct joined_block *joiner_block(const struct joiner *joiner, size_t number);

/* The results of a thread's oldest execution that is not yet taken, one for each of its block's
 * producers. Threads count from 0. Only from within the next sink, which must take them all. */
const struct produced *joiner_take(struct joiner *joiner, unsigned thread, unsigned count);

#endif
