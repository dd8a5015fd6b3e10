/* SPDX-License-Identifier: MIT */
/* The scheduler's own thread. While no other can run, it waits for their descriptors and deadlines.
 * It also takes the turn from a thread that has fallen asleep in a system call. */
#ifndef TAKT_TRACE_AGENT_TURNS_KEEPER_H
#define TAKT_TRACE_AGENT_TURNS_KEEPER_H

#include <stdbool.h>
#include <stdint.h>

/* These need the scheduler's lock. The second is for when the turn has gone to none. */
bool keeper_start(void);
void keeper_ring(void);

/* These make a call with the turn. The second is for one that takt itself is about to end. */
int64_t call_with_turn(int64_t number, const uint64_t arguments[6]);
int64_t call_patiently(int64_t number, const uint64_t arguments[6]);

/* And this without. */
int64_t call_outside(int64_t number, const uint64_t arguments[6]);

#endif
