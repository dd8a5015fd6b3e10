/* SPDX-License-Identifier: MIT */
/* Runs the program that a guest execs under a new tracer. */
#ifndef TAKT_TRACE_AGENT_EXEC_H
#define TAKT_TRACE_AGENT_EXEC_H

#include "trace/format/control.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct exec_call {
    uintptr_t guest_base;
    int directory, flags;                        /* as for execveat */
    uint64_t path, arguments, environment;       /* guest addresses */
    struct memory_limit space_limit, data_limit; /* to hand on */
};

/* With every signal blocked; `mask` is the guest's own. Returns only if the call is left to the
 * tracer, which then fails it or runs the program untraced. */
void exec_follow(const struct exec_call *call, const sigset_t *mask);

#endif
