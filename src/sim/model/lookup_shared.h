/* The lookup half of a thread that has siblings. It asks the directory about each line that it uses
 * in a turn, and notes the accesses that the weave must see (stops.h). */
#ifndef TAKT_SIM_MODEL_LOOKUP_SHARED_H
#define TAKT_SIM_MODEL_LOOKUP_SHARED_H

#include "sim/model/lookup.h"

/* What the threads of one image have in common. It must outlive their lookups. */
struct sharing;

/* It takes its last level from `first`. On one core, lines order threads but never move. */
struct sharing *sharing_new(const struct cpu_parameters *cpu, struct lookup *first,
                            bool has_one_core);
void sharing_free(struct sharing *sharing);

/* `thread` is its index in the group. From now on its events go to `writer`. */
void lookup_join(struct lookup *lookup, struct sharing *sharing, unsigned thread,
                 struct event_writer *writer);

/* Another thread has run since this one did. */
void lookup_start_turn(struct lookup *lookup);

/* Returns the thread's next point, for which the caller writes a stop. */
uint64_t lookup_take_point(struct lookup *lookup);

/* How many of its accesses so far were to lines that had moved or were contended. */
uint64_t lookup_shared_accesses(const struct lookup *lookup);

/* The thread blocks, spins or ends. */
void lookup_part(struct lookup *lookup, bool spins);

#endif
