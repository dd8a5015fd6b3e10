#include "sim/model/mshrs.h"

#include "base/hot.h"
#include "sim/model/outer_caches.h"

#include <glib.h>
#include <math.h>

_Static_assert(CAUSE_TLB + LEVEL_DRAM == CAUSE_DRAM, "fills_cause maps levels to causes");

void mshrs_init(struct mshrs *mshrs, const struct cpu_parameters *cpu)
{
    const double latencies[] = {0, cpu->l2_latency, cpu->l3_latency, cpu->memory_latency};
    const double rates[] = {0, cpu->l2_bytes_per_cycle, cpu->l3_bytes_per_cycle,
                            cpu->memory_bytes_per_cycle};
    for (unsigned level = LEVEL_L2; level < LEVEL_COUNT; level++) {
        mshrs->latencies[level] = (uint64_t)lround(fmax(0, latencies[level] - cpu->l1d_latency));
        mshrs->line_ticks[level] = ticks_of(cpu->line_bytes / rates[level]);
    }
    mshrs->buffer_count = (unsigned)cpu->l1d_outstanding_misses;
    mshrs->streams_writes = cpu->streams_writes;
    mshrs->walker_count = (unsigned)cpu->page_walkers;
    mshrs->tlb_latency = (uint64_t)lround(cpu->second_tlb_latency);
    mshrs->walk_latency = (uint64_t)lround(cpu->page_walk_latency);
    mshrs->lines = g_new0(uint64_t, (unsigned)cpu->l1d_kib << 10 >> line_bits_of(cpu));
}

void mshrs_free(struct mshrs *mshrs)
{
    g_free(mshrs->lines);
}

/* Waits for the next of `count` servers, taken in turn. The caller says until when it holds it. */
static uint64_t *take_turn(uint64_t *free_from, unsigned *next, unsigned count)
{
    *next = *next + 1 < count ? *next + 1 : 0;
    return &free_from[*next];
}

uint64_t mshrs_translate(struct mshrs *mshrs, struct access access, uint64_t dispatch,
                         uint64_t issue)
{
    /* A stream's prefetcher has looked up the next page. */
    if (!(access.flags & (ACCESS_TLB_MISS | ACCESS_WALK)) || access.flags & ACCESS_STREAMED)
        return issue;
    if (access.flags & ACCESS_TLB_MISS)
        return issue + mshrs->tlb_latency;
    /* Held from dispatch, or a walk late in a chain would delay younger ones that come sooner. */
    uint64_t *walker = take_turn(mshrs->walkers_free, &mshrs->next_walker, mshrs->walker_count);
    *walker = later(*walker, dispatch) + mshrs->walk_latency;
    return later(*walker, issue + mshrs->walk_latency);
}

void mshrs_start(struct mshrs *mshrs, struct access access, bool is_store, uint64_t dispatch,
                 uint64_t issue)
{
    unsigned level = access.flags & ACCESS_LEVEL_MASK;
    uint64_t latency = mshrs->latencies[level];
    bool is_streamed = access.flags & ACCESS_STREAMED;
    uint64_t foreseen = is_streamed ? excess(dispatch, latency) : dispatch;

    /* A line that is written has to go back, too, unless it never came. */
    bool goes_both_ways = is_store && level > LEVEL_L2 && !(is_streamed && mshrs->streams_writes);
    uint64_t busy = mshrs->line_ticks[level] << goes_both_ways;
    uint64_t turn = later(mshrs->level_free[level], foreseen << TICK_BITS);
    mshrs->level_free[level] = turn + busy;
    uint64_t start = turn >> TICK_BITS;
    if (!is_streamed) {
        uint64_t *buffer = take_turn(mshrs->buffers_free, &mshrs->next_buffer, mshrs->buffer_count);
        start = later(later(start, *buffer), access.flags & ACCESS_STRIDED ? dispatch : issue);
        *buffer = start + latency;
    }
    mshrs->lines[access.line] = (start + latency) << 2 | level;
}
