/* SPDX-License-Identifier: MIT */
/* The program's timers, on the virtual clock. The kernel's own are set only to fire at once, so
 * their signals and descriptors are real. */
#ifndef TAKT_TRACE_AGENT_TURNS_TIMERS_H
#define TAKT_TRACE_AGENT_TURNS_TIMERS_H

#include "trace/agent/scheduler.h"

/* Returns false for any other call. */
bool timers_call(int64_t number, const uint64_t arguments[6], int64_t *result);

void timers_end_thread(struct turn *turn); /* with the lock */
void timers_forget(void);

#endif
