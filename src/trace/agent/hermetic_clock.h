/* SPDX-License-Identifier: MIT */
/* A clock that follows the guest's work: it gains a nanosecond for each instruction, a microsecond
 * for each reading, and the length of each wait that runs out. Waits still take real time. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_CLOCK_H
#define TAKT_TRACE_AGENT_HERMETIC_CLOCK_H

#include "trace/agent/hermetic_calls.h"
#include "trace/format/hermetic.h"

#include <stdbool.h>

bool clock_prepare(struct run_origin start);
uint64_t clock_elapsed(void);

/* A block's hook. */
void clock_count(unsigned cpu, void *instructions);

void clock_enter_syscall(const struct guest_call *call);
void clock_leave_syscall(int64_t result);

/* Whether another thread had moved the deadline of this one's latest call to the real clock. */
bool clock_shares_deadline(void);

#endif
