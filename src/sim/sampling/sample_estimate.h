/* From what a sampled run's windows measured, to an estimate for every block and an interval. */
#ifndef TAKT_SIM_SAMPLING_SAMPLE_ESTIMATE_H
#define TAKT_SIM_SAMPLING_SAMPLE_ESTIMATE_H

#include "sim/engine/engine.h"
#include "sim/model/block.h"

#include <glib.h>

enum {
    /* Windows go to groups in turn. The groups' scatter gives the interval. */
    SAMPLE_GROUPS = 16,
    /* Rare blocks are pooled by the number of bits in their count of runs. */
    RARITIES = 40,
    /* A block's charges are scaled by weight: this for a run, and 1 for each access by a string
     * instruction, whose runs may be of any length. */
    RUN_WEIGHT = 16,
    /* The counters that are estimated: all stalls but retiring, and then the events. */
    TICK_CHARGES = STALL_COUNT - 1,
    CHARGES = TICK_CHARGES + EVENT_COUNT,
};

/* Exact stages are not typical of the rest, so their charges are kept apart. */
enum phase {
    PHASE_EXACT,
    PHASE_SAMPLED,
    PHASE_COUNT
};

/* A block's counters in one context. */
struct sampled_block {
    uint16_t count;
    bool is_counted, is_string;
    uint64_t address;
    struct code_block *code;
    uint64_t runs[PHASE_COUNT];
    struct block_counters *counters[PHASE_COUNT]; /* each is made when first needed */
    uint64_t string_accesses[PHASE_COUNT], window_runs;
    uint64_t *group_weights; /* in windows; NULL if it was in none */
};

/* A pool of blocks. For each kind of charge, a cause is an execution that could incur it. */
struct rarity {
    double charged[CHARGES], seen_causes[CHARGES]; /* in windows */
    double causes[CHARGES];
    double rates[CHARGES];
    double guessed[CHARGES]; /* the sum of its blocks' own estimates */
};

/* Start with all zeros but the first three. */
struct sample_estimate {
    struct engine *engine; /* that made the counters */
    uint64_t slot_ticks;
    GPtrArray *blocks; /* of struct sampled_block */
    uint64_t group_ticks[SAMPLE_GROUPS];
    struct rarity rarities[RARITIES];
    double carried[CHARGES]; /* fractions that rounding has left */
    double margin_ticks, unseen_string_ticks;
    uint64_t sampled_instructions; /* all outside exact stages */
    uint64_t timed_instructions, unseen_instructions;
};

/* Comes once the engine has finished. `scale` is the work outside exact stages, over that in
 * windows. */
void sample_estimate_finish(struct sample_estimate *estimate, double scale);

void sample_estimate_block(struct sample_estimate *estimate, const struct sampled_block *block,
                           struct instruction_counters *by_instruction);

/* Multiplies what a thread was charged beyond `exact`. */
void sample_estimate_thread(struct thread_counters *counters, const struct thread_counters *exact,
                            double scale);

#endif
