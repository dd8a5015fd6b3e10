/* What the files of the lookup half share. */
#ifndef TAKT_SIM_MODEL_LOOKUP_STATE_H
#define TAKT_SIM_MODEL_LOOKUP_STATE_H

#include "sim/model/data_side.h"
#include "sim/model/hints.h"
#include "sim/model/lookup.h"
#include "sim/model/predictor.h"

struct lookup {
    struct event_writer *writer;
    const struct block *previous;    /* the running block, until the next is fetched */
    struct block_state *state;       /* its state */
    struct block_counters *counters; /* and its counters */
    union event *fetch;              /* its event */
    struct sharer *sharer;           /* NULL unless the thread has siblings */
    char *states;                    /* of all blocks, at their offsets */
    size_t state_bytes, state_limit; /* a block at a lower offset than the latter fits */
    uint64_t code_line;
    uint64_t string_line, string_source;
    unsigned always_decoded; /* FETCH_EVENT_DECODED if there is no micro-op cache */
    unsigned entry_uops;     /* of that cache; 0 if it is counted by lines */
    struct near_cache l1i, uop_cache, l1_btb, l2_btb;
    bool has_l2_btb;
    bool predicts_perfectly, fetches_perfectly; /* asked only after a miss */
    /* Each changes when its caches evict. A block that hit since then need not be looked up. */
    uint64_t fetch_epoch, target_epoch;
    double l3_retention;
    struct tlb code_tlb;
    uint64_t events[2][EVENT_COUNT]; /* outside the selection, and inside it */
    struct data_side data;
    struct stores stores;
    struct predictor predictor;
    struct outer_caches outer;
    struct write_combining combining;
};

/* For an access that has touched the caches. If its line was another core's, this takes the flags
 * of any miss off it, and returns those that it has in their place. */
unsigned lookup_share(struct lookup *lookup, const struct access_site *site, uint64_t start,
                      uint64_t end, struct access *access);

/* Counts an event for an instruction of the running block, and for the thread. */
ALWAYS_INLINE void lookup_count(struct lookup *lookup, unsigned instruction,
                                enum counted_event event)
{
    struct rare_counters *rare = lookup->counters->rare;
    rare->events[instruction][event]++;
    lookup->events[rare->is_counted][event]++;
}

#endif
