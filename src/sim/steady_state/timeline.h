/* The first instructions' way through a core of their own, which starts empty. */
#ifndef TAKT_SIM_STEADY_STATE_TIMELINE_H
#define TAKT_SIM_STEADY_STATE_TIMELINE_H

#include "sim/steady_state/steady_run.h"

struct timeline {
    struct core *core; /* NULL once there are enough rows */
    GArray *rows;      /* of struct timeline_row */
    unsigned copy;
    bool counts_copies; /* one begins with the instruction at 0; else the caller sets `copy` */
    const struct piece *piece;
    unsigned next_instruction;
};

void timeline_init(struct timeline *timeline, const struct timing_tables *tables);

/* As steady_run_run. */
void timeline_run(struct timeline *timeline, const struct piece *piece, bool is_new,
                  const union event *events, const union event *end);

/* Returns the rows of the copies before `copies`, and clears the rest. */
GArray *timeline_finish(struct timeline *timeline, uint64_t copies);

#endif
