/* SPDX-License-Identifier: MIT */
/* Hides where a hermetic run takes place. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_PATHS_H
#define TAKT_TRACE_AGENT_HERMETIC_PATHS_H

#include "trace/agent/hermetic_calls.h"

#include <stdbool.h>
#include <stddef.h>

/* Takes the tracer's arguments. */
bool paths_prepare(int argc, char **argv);

/* As realpath, but the program's alias stays. */
char *paths_realpath(const char *path, char *resolved);

/* As the system call, but with the alias for the run's starting directory. */
long paths_getcwd(char *buffer, size_t size);

void paths_leave_syscall(const struct guest_call *call, int64_t result);

#endif
