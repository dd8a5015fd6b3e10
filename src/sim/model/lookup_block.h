/* The lookup half's part of a prepared block. It never changes: what a core learns of the block is
 * in a `block_state` of that core's own. */
#ifndef TAKT_SIM_MODEL_LOOKUP_BLOCK_H
#define TAKT_SIM_MODEL_LOOKUP_BLOCK_H

#include "base/arena.h"
#include "sim/model/outer_caches.h"
#include "sim/model/plan.h"
#include "sim/model/stores.h"

struct block {
    uint64_t address, end;
    const struct core_block *core;
    struct block *step; /* of a repeated string instruction */
    uint32_t state;     /* the offset of its state in every core's */
    uint16_t site_count, decoded_uops, instruction_count;
    uint16_t branch;     /* the last instruction, unless that fills a delay slot */
    uint16_t base_place; /* of that branch in the predictor */
    uint16_t harness_bytes;
    uint8_t flow, repeat;
    bool is_predicated, has_hints;
    /* Stands for the address bits that the BTB drops. Linux maps libraries terabytes from the
     * executable, but a tracer may not, so the address itself cannot tell. */
    bool high_bits;
    struct access_site sites[];
};

/* All zeros until the core runs the block. */
struct block_state {
    uint64_t fetch_epoch, target_epoch; /* see lookup_state.h */
    uint32_t last_target;
    uint16_t l1_btb_place, l2_btb_place; /* guesses at its branch's entries */
    struct load_history loads[];
};

/* Takes the block from `blocks`, and adds the size of its state to `*state_bytes`. The caller sets
 * `core`, in the block and in its step if the plan has steps. */
struct block *lookup_block_new(struct arena *blocks, size_t *state_bytes,
                               const struct cpu_parameters *cpu, const struct plan *plan);

#endif
