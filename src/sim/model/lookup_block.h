/* The lookup half's part of a prepared block. */
#ifndef TAKT_SIM_MODEL_LOOKUP_BLOCK_H
#define TAKT_SIM_MODEL_LOOKUP_BLOCK_H

#include "base/arena.h"
#include "sim/model/counters.h"
#include "sim/model/outer_caches.h"
#include "sim/model/plan.h"
#include "sim/model/stores.h"

/* What the lookup half seldom needs of a block. */
struct block_notes {
    struct block *step; /* of a repeated string instruction */
    uint64_t step_executions;
    uint16_t instruction_count;
    uint16_t branch; /* the last instruction, unless that fills a delay slot */
    uint8_t repeat;
    bool is_counted;
    struct miss_counts misses[]; /* by instruction */
};

struct block {
    uint64_t address, end;
    struct core_block *core;
    uint64_t fetch_epoch, target_epoch; /* see lookup.c */
    struct block_notes *notes;
    uint32_t last_target;
    uint16_t site_count, decoded_uops;
    uint16_t l1_btb_place, l2_btb_place; /* guesses at its branch in the tables of targets */
    uint16_t base_place;                 /* of that branch in the predictor */
    uint8_t flow;
    bool is_predicated;
    struct access_site sites[];
};

/* Takes the block from `blocks` and its notes from `by_instruction`. The caller sets `core`, in the
 * block and in its step if the plan has steps. */
struct block *lookup_block_new(struct arena *blocks, struct arena *by_instruction,
                               const struct cpu_parameters *cpu, const struct plan *plan,
                               bool is_counted);

/* Exchanges what the block's loads have learnt of their stores with `*kept`. If that is NULL, the
 * block gets what it started with, and `*kept` is allocated, for g_free. */
void lookup_block_swap_pairings(struct block *block, struct pairing **kept);

#endif
