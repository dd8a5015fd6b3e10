/* A block's instructions to a plan, with what depends on their neighbours: fusion, which flags a
 * reader gets, and the stack engine. */
#ifndef TAKT_SIM_DECODE_PLANNER_H
#define TAKT_SIM_DECODE_PLANNER_H

#include "sim/decode/decoded.h"
#include "sim/model/plan.h"

struct planner;

struct planner *planner_new(const struct timing_tables *tables);
void planner_free(struct planner *planner);

/* At most TRACE_MAX_INSTRUCTIONS. The plan lives until the next call. */
const struct plan *planner_plan(struct planner *planner, uint64_t address,
                                const struct decoded *const *instructions, unsigned count);

#endif
