/* When blocks reach the renamer. Prediction runs ahead of fetch, and so hides some of its misses;
 * fetch runs ahead of dispatch, by as much as the micro-op queue holds. */
#ifndef TAKT_SIM_MODEL_FRONT_END_H
#define TAKT_SIM_MODEL_FRONT_END_H

#include "sim/model/block.h"

#include <glib.h>

enum {
    MAX_ENTRY = 16
};

/* All in ticks. */
struct front_end {
    uint64_t predicted, fetched, lines_free;
    uint64_t queue, lead;
    uint64_t unknown_target, tlb_miss, decoder_switch;
    uint64_t latencies[LEVEL_COUNT], line_ticks;
    unsigned previous_fetch_event;
    uint64_t reread, exit;
    uint64_t run_fraction; /* of a cycle's ticks, if a taken branch ends its cycle of fetch */
    /* Micro-ops since the first entry of this line began; negative within an earlier line's. */
    int line_uops;
    uint8_t rereads_at[UINT8_MAX + 1], overhang_at[UINT8_MAX + 1]; /* by `line_uops` + MAX_ENTRY */
    uint32_t steps[FETCH_EVENT_KINDS]; /* that prediction takes, for each kind of fetch event */
};

void front_end_init(struct front_end *front, const struct cpu_parameters *cpu);

/* Adds the delays of a fetch event that needs the decoders. */
ALWAYS_INLINE void front_end_penalty(struct front_end *front, unsigned fetch_event,
                                     uint64_t *predicted, uint64_t *fetched)
{
    if (fetch_event & FETCH_EVENT_DECODED) {
        *fetched += front->previous_fetch_event & FETCH_EVENT_DECODED ? 0 : front->decoder_switch;
        /* The decoders get nothing more from the cycle in which they meet a taken branch. */
        uint64_t fraction = (uint64_t)(fetch_event & FETCH_EVENT_TAKEN) * (TICKS_PER_CYCLE - 1);
        *fetched = (*fetched + fraction) & ~fraction;
    }
    if (unlikely((fetch_event & (FETCH_EVENT_BTB_MISS | FETCH_EVENT_MISPREDICTED)) ==
                 FETCH_EVENT_BTB_MISS))
        *predicted = *fetched += front->unknown_target;
    unsigned misses = fetch_event >> FETCH_EVENT_MISSES_SHIFT;
    if (unlikely(misses)) {
        uint64_t latency =
            front->latencies[fetch_event >> FETCH_EVENT_LEVEL_SHIFT & ACCESS_LEVEL_MASK];
        latency += fetch_event & FETCH_EVENT_TLB_MISS ? front->tlb_miss : 0;
        /* Lines are asked for no faster than the level 2 cache can send them. */
        uint64_t asked = later(*predicted, front->lines_free);
        front->lines_free = asked + misses * front->line_ticks;
        *fetched = later(*fetched, front->lines_free - front->line_ticks + latency);
    }
}

static inline void front_end_restart(struct front_end *front, uint64_t tick)
{
    front->predicted = front->fetched = tick;
    front->exit = 0;
}

/* Entries run on from a branch's target, across lines. A read of a line delivers only the first
 * few that start in it, and each further read holds up prediction. */
ALWAYS_INLINE unsigned front_end_rereads(struct front_end *front, const struct core_block *block,
                                         unsigned fetch_event)
{
    unsigned at = fetch_event & FETCH_EVENT_TAKEN ? MAX_ENTRY : (unsigned)front->line_uops;
    unsigned rereads = block->inner_rereads - front->rereads_at[at];
    if (block->first_line_uops) {
        at = MIN(at + block->first_line_uops, UINT8_MAX);
        rereads += front->rereads_at[at];
        at = MAX_ENTRY - front->overhang_at[(uint8_t)(at + block->inner_uops)];
    }
    at = MIN(at + block->last_line_uops, UINT8_MAX);
    front->line_uops = (int)at;
    return rereads + front->rereads_at[at];
}

/* Returns the earliest tick at which the block can start to dispatch. */
ALWAYS_INLINE uint64_t front_end_deliver(struct front_end *front, const struct core_block *block,
                                         unsigned fetch_event, bool is_again, uint64_t dispatch)
{
    uint64_t fraction = (fetch_event & FETCH_EVENT_TAKEN) * front->run_fraction;
    uint64_t fetched = later((front->fetched + fraction) & ~fraction, dispatch - front->queue);
    uint64_t step = front->steps[fetch_event % FETCH_EVENT_KINDS] + front->exit;
    front->exit = block->exit_ticks;
    uint64_t predicted = later(front->predicted, fetched - front->lead) + step;
    size_t kind = is_again ? FETCH_AGAIN : FETCH_CACHED;
    if (fetch_event & (FETCH_EVENT_BTB_MISS | FETCH_EVENT_DECODED)) {
        front_end_penalty(front, fetch_event, &predicted, &fetched);
        kind = fetch_event & FETCH_EVENT_DECODED ? FETCH_DECODED : FETCH_CACHED;
    }
    /* The predictor looks at one line at a time. */
    front->predicted =
        predicted + (uint64_t)block->line_crossings *
                        front->steps[FETCH_EVENT_TAKEN | (fetch_event & FETCH_EVENT_L2_BTB)];
    if (unlikely(front->reread) && !(fetch_event & FETCH_EVENT_DECODED))
        front->predicted += front->reread * front_end_rereads(front, block, fetch_event);
    front->previous_fetch_event = fetch_event;
    uint64_t start = later(fetched, predicted);
    front->fetched = start + block->fetch_ticks[kind];
    return start + block->fetch_lags[kind];
}

static inline enum cause front_end_cause(unsigned fetch_event)
{
    if (fetch_event >> FETCH_EVENT_MISSES_SHIFT)
        return CAUSE_FETCH_MISS;
    if (fetch_event & FETCH_EVENT_BTB_MISS)
        return CAUSE_FETCH_TARGET;
    return fetch_event & FETCH_EVENT_DECODED ? CAUSE_FETCH_DECODE : CAUSE_FETCH_BANDWIDTH;
}

#endif
