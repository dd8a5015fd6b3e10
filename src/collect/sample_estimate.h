/* From what a sampled run's windows measured, to an estimate for every block and an interval. */
#ifndef TAKT_COLLECT_SAMPLE_ESTIMATE_H
#define TAKT_COLLECT_SAMPLE_ESTIMATE_H

#include "collect/engine.h"
#include "model/block.h"

#include <glib.h>

enum {
    /* Windows are dealt to groups in turn. The groups' scatter gives the interval. */
    SAMPLE_GROUPS = 16,
    /* Blocks are classed by the number of bits in their count of runs. */
    RARITIES = 16,
    /* A block's charges are scaled by weight: this for a run, and 1 for each access by a string
     * instruction, whose runs may be of any length. */
    RUN_WEIGHT = 16,
};

/* The exact stage is not typical of the rest, so its charges are kept apart. */
enum form {
    FORM_EXACT,
    FORM_SAMPLED,
    FORM_COUNT
};

struct sampled_block {
    uint16_t count;
    bool is_counted, is_string;
    uint64_t runs[FORM_COUNT];
    struct block *forms[FORM_COUNT]; /* each is made when first needed */
    uint64_t string_accesses[FORM_COUNT], window_runs;
    uint64_t *group_weights; /* in windows; NULL if it was in none */
    uint64_t address;
    const struct decoded *const *instructions;
    uint8_t uops[];
};

/* What blocks of one rarity cost in windows, and how many things there were to cause it. */
struct rarity {
    struct instruction_tally sum;
    double runs, branches, accesses, instructions;
};

/* Start with all zeros but the first three. */
struct sample_estimate {
    struct engine *engine; /* that made the forms */
    uint64_t slot_ticks;
    GPtrArray *blocks; /* of struct sampled_block */
    uint64_t group_ticks[SAMPLE_GROUPS];
    struct rarity rarities[RARITIES];
    double carried[4]; /* fractions of each kind of miss */
    double margin_ticks;
    uint64_t timed_instructions, unseen_instructions;
};

/* Comes once the engine has finished. `scale` is the work after the exact stage, over that in
 * windows. */
void sample_estimate_finish(struct sample_estimate *estimate, double scale);

void sample_estimate_block(struct sample_estimate *estimate, const struct sampled_block *block,
                           struct instruction_tally *tallies);

/* Multiplies what a thread was charged beyond `exact`. */
void sample_estimate_thread(struct thread_tally *tally, const struct thread_tally *exact,
                            double scale);

#endif
