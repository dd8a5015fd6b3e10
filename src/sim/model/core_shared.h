/* What the weave needs of a core, between two blocks. Times are in the core's own cycles. */
#ifndef TAKT_SIM_MODEL_CORE_SHARED_H
#define TAKT_SIM_MODEL_CORE_SHARED_H

#include "sim/model/core.h"

/* As core_run, but only up to a stop (stops.h), or for a slice of some thousand micro-ops. Returns
 * the events that are left. */
const union event *core_run_slice(struct core *core, const union event *events,
                                  const union event *end);

/* Runs the one block whose fetch event this is. */
void core_run_block(struct core *core, const union event *events);

const struct core_block *core_block_of(uint64_t fetch_event);

struct core_times {
    uint64_t dispatch, retire, commit; /* of the latest micro-op, and of the latest store */
};

struct core_times core_times(const struct core *core);

/* All that it has charged to counted blocks, as a mark would hear. */
uint64_t core_counted_ticks(const struct core *core);

/* The access has its line no sooner than `arrival`. A load waits for that even if a store could
 * forward to it, as it would be run again for having lost the line. */
void core_await_line(struct core *core, struct access *access, uint64_t arrival);

/* Charges cycles of spinning to a counted block's thread. The core's clock does not show them. */
void core_spin(struct core *core, uint64_t cycles);

/* How many lines have gone to or from memory since it was last asked. */
uint64_t core_take_memory_traffic(struct core *core);

/* No more do before `cycle`. */
void core_hold_memory(struct core *core, uint64_t cycle);

/* A copy that goes on by itself, and tells nobody of marks. */
struct core *core_copy(const struct core *core);

#endif
