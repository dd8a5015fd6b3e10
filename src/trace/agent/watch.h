/* SPDX-License-Identifier: MIT */
/* Tells a suite's worker of the paths that the guest uses. Outside a suite it does nothing. */
#ifndef TAKT_TRACE_AGENT_WATCH_H
#define TAKT_TRACE_AGENT_WATCH_H

#include <stdbool.h>
#include <stdint.h>

bool watch_prepare(const char *target, int argc, char **argv);

/* With the first block: how far the guest's addresses lie from the tracer's. */
void watch_locate_guest(uintptr_t base);

void watch_enter_syscall(int64_t number, const uint64_t arguments[6]);
/* Once nothing else will intercept the call. An exec that comes this far is not traced. */
void watch_pass_syscall(void);
void watch_leave_syscall(int64_t result);

#endif
