/* A collector's counts and ticks, summed by instruction and thread, in whole cycles that add up. */
#ifndef TAKT_COLLECT_LEDGER_H
#define TAKT_COLLECT_LEDGER_H

#include "collect/collector.h"
#include "profile/recording.h"

/* An instruction whose estimate is doubtful: it has no model, or hides its address. */
struct ledger_doubt {
    const struct decoded *decoded;
    uint64_t executions;
    bool is_unmodelled;
};

struct ledger {
    struct costs totals;
    GArray *doubts;       /* of struct ledger_doubt */
    GArray *instructions; /* of struct recorded_instruction, by object and address */
    GArray *objects;      /* of struct recorded_object; those with a selected instruction */
    GArray *threads;      /* of struct recorded_thread */
    GArray *details;      /* of struct stall_detail */
    GArray *regions;      /* of struct costs, by region; after lanes_merge, CPU by CPU */
    struct costs *thread_costs;
    unsigned *object_ids; /* in the profile, by a code_object's number; 0 if it has none */
};

/* Every thread must have ended. The ledger points into the collector, but not into its engine. */
void ledger_init(struct ledger *ledger, struct collector *collector);
void ledger_clear(struct ledger *ledger);

#endif
