/* A simulation of iterations of the same code, observed closely enough to explain it. */
#ifndef TAKT_SIM_STEADY_STATE_STEADY_RUN_H
#define TAKT_SIM_STEADY_STATE_STEADY_RUN_H

#include "sim/driver/simulation.h"
#include "sim/steady_state/steady.h"

/* With a `period`, the code is copies of a block of that many bytes, whose first lies at 0. */
struct steady_trace *steady_run_new(struct decode_cache *decoder, struct fast_options options,
                                    uint64_t period);

struct simulation *steady_run_simulation(const struct steady_trace *run);

/* These two need the first thread's counters to be up to date. The first ends the warm-up; so many
 * of the next micro-ops are searched for the longest chain. */
void steady_run_start_counting(struct steady_trace *run, size_t watched_uops);

/* What ran since the last call was so many iterations. */
void steady_run_end_iterations(struct steady_trace *run, unsigned iterations);

#endif
