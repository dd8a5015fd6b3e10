/* A driver's counts and ticks, summed by instruction and thread, in whole cycles that add up. */
#ifndef TAKT_SIM_DRIVER_AGGREGATION_H
#define TAKT_SIM_DRIVER_AGGREGATION_H

#include "profile/kernel_rows.h"
#include "profile/recording.h"
#include "sim/driver/simulation.h"

/* An instruction whose estimate is doubtful: it has no model, or hides its address. */
struct aggregation_doubt {
    const struct decoded *decoded;
    uint64_t executions;
    bool is_unmodelled;
};

struct opcode_use {
    const struct decoded *example;
    uint64_t executions;
};

struct aggregation {
    struct costs totals;
    GArray *doubts;       /* of struct aggregation_doubt */
    GHashTable *opcodes;  /* each that ran, to its struct opcode_use */
    GArray *instructions; /* of struct recorded_instruction, by object and address */
    GArray *objects;      /* of struct recorded_object; those with a selected instruction */
    GArray *threads;      /* of struct recorded_thread */
    GArray *details;      /* of struct stall_detail */
    GArray *regions;      /* of struct costs, by region; after cpu_estimates_merge, CPU by CPU */
    GArray *kernel_rows;  /* of struct kernel_row, by object and address */
    struct costs *thread_costs;
    unsigned *object_ids; /* in the profile, by a code_object's number; 0 if it has none */
};

/* Every thread must have ended. The aggregation points into the driver, but not into its engine. */
void aggregation_init(struct aggregation *aggregation, struct simulation *simulation);
void aggregation_clear(struct aggregation *aggregation);

#endif
