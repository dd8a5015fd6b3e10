#include "sim/model/mshrs.h"

#include "base/hot.h"
#include "sim/model/outer_caches.h"

#include <glib.h>
#include <math.h>

_Static_assert(CAUSE_TLB + LEVEL_DRAM == CAUSE_DRAM, "fills_cause maps levels to causes");

static const double MIN_RATE = 0.01; /* bytes per cycle, as for reads */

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
    mshrs->prefetch_count = cpu->outstanding_prefetches > 0 ? (unsigned)cpu->outstanding_prefetches
                                                            : mshrs->buffer_count;
    mshrs->streams_writes = cpu->streams_writes;
    mshrs->walker_count = (unsigned)cpu->page_walkers;
    mshrs->tlb_latency = (uint64_t)lround(cpu->second_tlb_latency);
    mshrs->walk_latency = (uint64_t)lround(cpu->page_walk_latency);
    mshrs->huge_walk_latency = (uint64_t)lround(cpu->page_walk_latency * cpu->huge_walk_share);
    if (cpu->memory_write_bytes_per_cycle > 0)
        mshrs->write_ticks =
            ticks_of(cpu->line_bytes / fmax(cpu->memory_write_bytes_per_cycle, MIN_RATE));
    mshrs->partial_ticks = ticks_of(cpu->partial_line_cycles);
    mshrs->remote_latency = (uint64_t)lround(fmax(0, cpu->coherence_latency - cpu->l1d_latency));
    mshrs->line_count = (unsigned)cpu->l1d_kib << 10 >> line_bits_of(cpu);
    mshrs->lines = g_new0(uint64_t, mshrs->line_count);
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

/* The described latency is that of a walk whose entries are in the L2. */
static uint64_t walk_cycles(const struct mshrs *mshrs, unsigned flags)
{
    const uint64_t *latencies = mshrs->latencies;
    unsigned entries = flags >> ACCESS_ENTRIES_SHIFT;
    return (flags & ACCESS_TLB_MISS ? mshrs->huge_walk_latency : mshrs->walk_latency) +
           entries % ENTRY_IN_DRAM * excess(latencies[LEVEL_L3], latencies[LEVEL_L2]) +
           entries / ENTRY_IN_DRAM * excess(latencies[LEVEL_DRAM], latencies[LEVEL_L2]);
}

uint64_t mshrs_translate(struct mshrs *mshrs, struct access access, uint64_t dispatch,
                         uint64_t issue)
{
    /* A stream's prefetcher has looked up the next page. */
    if (!(access.flags & (ACCESS_TLB_MISS | ACCESS_WALK)) || access.flags & ACCESS_STREAMED)
        return issue;
    if (!(access.flags & ACCESS_WALK))
        return issue + mshrs->tlb_latency;
    /* Held from dispatch, or a walk late in a chain would delay younger ones that come sooner. */
    uint64_t *walker = take_turn(mshrs->walkers_free, &mshrs->next_walker, mshrs->walker_count);
    uint64_t cycles = walk_cycles(mshrs, access.flags);
    *walker = later(*walker, dispatch) + cycles;
    return later(*walker, issue + cycles);
}

/* Takes the path by which lines go to `level`, for a line's time or `ticks`, whichever is longer.
 * Returns the tick of its turn, which is no earlier than `from`. */
static uint64_t write_out(struct mshrs *mshrs, unsigned level, uint64_t from, uint64_t ticks)
{
    bool has_own_path = level == LEVEL_DRAM && mshrs->write_ticks;
    uint64_t *free_from = has_own_path ? &mshrs->write_free : &mshrs->level_free[level];
    uint64_t turn = later(*free_from, from);
    mshrs->traffic[level]++;
    *free_from = turn + later(ticks, has_own_path ? mshrs->write_ticks : mshrs->line_ticks[level]);
    return turn;
}

/* The cycles for which a prefetch keeps a miss buffer. The L2 takes over one that ends there. */
static uint64_t prefetch_hold(const struct mshrs *mshrs, uint64_t latency, bool is_outer)
{
    return is_outer ? mshrs->latencies[LEVEL_L2]
                    : latency * mshrs->buffer_count / mshrs->prefetch_count;
}

uint64_t mshrs_start(struct mshrs *mshrs, struct access access, bool is_store, uint64_t dispatch,
                     uint64_t issue)
{
    unsigned level = access.flags & ACCESS_LEVEL_MASK;
    bool is_remote = access.flags & ACCESS_REMOTE;
    uint64_t latency = unlikely(is_remote) ? mshrs->remote_latency : mshrs->latencies[level];
    bool is_streamed = access.flags & ACCESS_STREAMED;
    bool is_outer = access.flags & ACCESS_HINTED && access.latency == HINTED_OUTER_PREFETCH;
    uint64_t foreseen = is_streamed ? excess(dispatch, latency) : dispatch;

    /* A line that is written has to go back, too, unless it never came. */
    bool goes_both_ways = is_store && level > LEVEL_L2 && !(is_streamed && mshrs->streams_writes);
    uint64_t turn = later(mshrs->level_free[level], foreseen << TICK_BITS);
    mshrs->level_free[level] = turn + mshrs->line_ticks[level];
    mshrs->traffic[level]++;
    if (goes_both_ways)
        turn = later(turn, excess(write_out(mshrs, level, turn, 0), mshrs->line_ticks[level]));
    uint64_t start = turn >> TICK_BITS;
    if (!is_streamed) {
        uint64_t *buffer = take_turn(mshrs->buffers_free, &mshrs->next_buffer, mshrs->buffer_count);
        start = later(later(start, *buffer), access.flags & ACCESS_STRIDED ? dispatch : issue);
        *buffer = start + (unlikely(access.flags & ACCESS_HINTED)
                               ? prefetch_hold(mshrs, latency, is_outer)
                               : latency);
    }
    uint64_t arrival = (start + latency) << 2 | level;
    if (unlikely(is_remote))
        mshrs->lines[access.line] = (start + latency) << 2;
    else if (is_outer)
        mshrs->outer_prefetches[access.forward] = arrival;
    else if (unlikely(access.forward) && access.store == NO_STORE)
        mshrs->lines[access.line] = later(arrival, mshrs->outer_prefetches[access.forward]);
    else
        mshrs->lines[access.line] = arrival;
    return start;
}

/* Reads may share the path, and a later turn would hold back those that a stream starts early. */
static uint64_t earliest_write(const struct mshrs *mshrs, unsigned level, uint64_t dispatch)
{
    return excess(dispatch, mshrs->latencies[level]) << TICK_BITS;
}

void mshrs_overwrite(struct mshrs *mshrs, struct access access, uint64_t dispatch)
{
    unsigned level = access.flags & ACCESS_LEVEL_MASK;
    uint64_t turn = write_out(mshrs, level, earliest_write(mshrs, level, dispatch), 0);
    mshrs->lines[access.line] = ((turn >> TICK_BITS) + mshrs->latencies[level]) << 2 | level;
}

uint64_t mshrs_combine(struct mshrs *mshrs, struct access access, uint64_t dispatch,
                       uint64_t commit)
{
    const uint64_t *latencies = mshrs->latencies;
    uint64_t turn = 0, from = mshrs->write_ticks ? dispatch << TICK_BITS
                                                 : earliest_write(mshrs, LEVEL_DRAM, dispatch);
    if (access.latency & HINTED_SENT_PARTIAL)
        turn = write_out(mshrs, LEVEL_DRAM, from, mshrs->partial_ticks);
    if (access.latency & HINTED_SENT_FULL)
        turn = write_out(mshrs, LEVEL_DRAM, from, 0);
    commit = later(commit, turn);
    /* The memory controller answers at once, so this is half way between the L3 and DRAM. */
    mshrs->combined = commit + ((latencies[LEVEL_L3] + latencies[LEVEL_DRAM]) / 2 << TICK_BITS);
    return commit;
}
