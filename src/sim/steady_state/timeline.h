/* The first instructions' way through a core of their own, which starts empty. */
#ifndef TAKT_SIM_STEADY_STATE_TIMELINE_H
#define TAKT_SIM_STEADY_STATE_TIMELINE_H

#include "sim/driver/block_observer.h"
#include "sim/steady_state/steady.h"

/* A block that has run since the warm-up. */
struct piece {
    const struct code_block *code;
    uint64_t executions, executions_in_iteration;
    struct piece_instruction {
        uint64_t address;
        unsigned listed; /* its index in the result */
    } instructions[];
};

struct timeline {
    struct core *core; /* NULL once there are enough rows */
    GArray *rows;      /* of struct timeline_row */
    unsigned copy;
    bool counts_copies; /* one begins with the instruction at 0; else the caller sets `copy` */
    const struct piece *piece;
    unsigned next_instruction;
};

void timeline_init(struct timeline *timeline, const struct timing_tables *tables);

void timeline_run(struct timeline *timeline, const struct piece *piece,
                  const struct block_event *event);

/* Returns the rows of the copies before `copies`, and clears the rest. */
GArray *timeline_finish(struct timeline *timeline, uint64_t copies);

#endif
