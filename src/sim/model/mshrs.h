/* When lines that missed arrive. Misses overlap, up to the L1's MSHRs and each level's bandwidth.
 */
#ifndef TAKT_SIM_MODEL_MSHRS_H
#define TAKT_SIM_MODEL_MSHRS_H

#include "machine/cpu/parameters.h"
#include "sim/model/counters.h"
#include "sim/model/events.h"

#include <stddef.h>

enum {
    MAX_MSHRS = 128,
    MAX_WALKERS = 8,
};

struct mshrs {
    uint64_t latencies[LEVEL_COUNT];  /* beyond a hit's, in cycles */
    uint64_t line_ticks[LEVEL_COUNT]; /* for which a line occupies the level */
    uint64_t level_free[LEVEL_COUNT]; /* the tick from which it can start on another */
    uint64_t traffic[LEVEL_COUNT];    /* lines, both ways */
    uint64_t remote_latency;
    uint64_t buffers_free[MAX_MSHRS], walkers_free[MAX_WALKERS];
    unsigned next_buffer, buffer_count, next_walker, walker_count;
    unsigned prefetch_count; /* that all the buffers hold between them */
    bool streams_writes;
    uint64_t tlb_latency, walk_latency, huge_walk_latency;
    /* As those of a level, for writes to memory. With no ticks, they take the path of reads. */
    uint64_t write_ticks, write_free, partial_ticks;
    uint64_t combined; /* the tick by which memory has all non-temporal stores */
    uint64_t outer_prefetches[OUTER_PREFETCHES]; /* as `lines`, by their numbers */
    /* By place in the L1: the cycle of arrival, above two bits for its level, or 0 for a core. */
    uint64_t *lines;
    size_t line_count;
};

void mshrs_init(struct mshrs *mshrs, const struct cpu_parameters *cpu);
void mshrs_free(struct mshrs *mshrs);

/* The cycle in which an access that issues in `issue` has its physical address. */
uint64_t mshrs_translate(struct mshrs *mshrs, struct access access, uint64_t dispatch,
                         uint64_t issue);

/* Starts the access's miss. It was dispatched in cycle `dispatch`. Returns the cycle in which it
 * leaves. */
uint64_t mshrs_start(struct mshrs *mshrs, struct access access, bool is_store, uint64_t dispatch,
                     uint64_t issue);

/* The same for a store of a whole line, which reads nothing. */
void mshrs_overwrite(struct mshrs *mshrs, struct access access, uint64_t dispatch);

/* For a non-temporal store that could commit at the tick `commit`. Returns when it does. */
uint64_t mshrs_combine(struct mshrs *mshrs, struct access access, uint64_t dispatch,
                       uint64_t commit);

/* The cycle from which an access to the line is as fast as a hit. */
static inline uint64_t mshrs_ready(const struct mshrs *mshrs, unsigned line)
{
    return mshrs->lines[line] >> 2;
}

static inline enum cause mshrs_cause(const struct mshrs *mshrs, unsigned line)
{
    unsigned level = mshrs->lines[line] & ACCESS_LEVEL_MASK;
    return level ? CAUSE_TLB + level : CAUSE_COHERENCE;
}

#endif
