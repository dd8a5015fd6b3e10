/* SPDX-License-Identifier: MIT */
/* QEMU would run the program that a guest execs natively. This runs it under a new QEMU instead. */
#ifndef TAKT_TRACE_AGENT_EXEC_H
#define TAKT_TRACE_AGENT_EXEC_H

#include <stdbool.h>
#include <stdint.h>

struct exec_call {
    uintptr_t guest_base;
    int directory, flags;                  /* as for execveat */
    uint64_t path, arguments, environment; /* guest addresses */
};

/* Returns only if the call is left to QEMU, which then fails it or runs the program untraced. */
void exec_follow(const struct exec_call *call);

#endif
