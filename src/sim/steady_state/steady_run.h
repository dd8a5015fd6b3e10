/* A run of the core over rounds of the same code, watched closely enough to explain it. */
#ifndef TAKT_SIM_STEADY_STATE_STEADY_RUN_H
#define TAKT_SIM_STEADY_STATE_STEADY_RUN_H

#include "sim/model/core.h"
#include "sim/steady_state/steady.h"

struct steady_run;

/* Straight-line code, ready to run. */
struct piece {
    struct block *block;
    unsigned count;
    struct piece_instruction {
        uint64_t address;
        const struct decoded *decoded;
        unsigned listed; /* its index in the result, once it has run in a counted round */
    } *instructions;
    uint64_t executions, executions_this_round;
    bool is_listed;
};

struct steady_run *steady_run_new(const struct timing_tables *tables);
void steady_run_free(struct steady_run *steady_run);

/* With a `period`, the code is copies of a block of that many bytes, whose first lies at 0. With no
 * instructions, the piece takes no time. It lives as long as the rehearsal. */
struct piece *steady_run_add(struct steady_run *steady_run, uint64_t address, uint64_t period,
                             const struct decoded *const *instructions, unsigned count);

/* Runs the events of one execution of a piece, or with `is_new` false, more of them. */
void steady_run_run(struct steady_run *steady_run, struct piece *piece, bool is_new,
                    const union event *events, const union event *end);

/* Ends the warm-up. So many of the next micro-ops are searched for the longest chain. */
void steady_run_start_counting(struct steady_run *steady_run, size_t watched_uops);

/* What ran since the last call was so many rounds. */
void steady_run_end_rounds(struct steady_run *steady_run, unsigned rounds);

/* Returns false if no round has ended. */
bool steady_run_result(struct steady_run *steady_run, struct steady_state *state);

#endif
