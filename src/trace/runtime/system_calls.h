/* Makes a system call for the program, and tells the host of it. */
#ifndef TAKT_TRACE_RUNTIME_SYSTEM_CALLS_H
#define TAKT_TRACE_RUNTIME_SYSTEM_CALLS_H

#include "trace/agent/exec.h"

#include <stdint.h>

/* Returns what the program is to see, or -KERNEL_RESTART. */
int64_t system_call_make(int64_t number, const uint64_t arguments[6]);

/* The agent's hook. */
void system_call_follow_exec(const struct exec_call *call);

#endif
