/* SPDX-License-Identifier: MIT */
/* The events in the traced process's life: its start, its system calls, its forks and its end. */
#ifndef TAKT_TRACE_AGENT_PROCESS_H
#define TAKT_TRACE_AGENT_PROCESS_H

#include "trace/agent/exec.h"
#include "trace/format/code.h"

#include <stdbool.h>
#include <stdint.h>

struct process_hooks {
    /* Before the guest's first block. Returns where the tracer has the top of its stack, or 0. */
    uintptr_t (*start)(uintptr_t guest_base);
    /* Calls exec_follow, once it has blocked signals in its own way. */
    void (*exec)(const struct exec_call *call);
};

bool process_prepare(int control_segment, struct process_hooks tracers);

/* Sends the host a block that is being translated, whose bytes lie at `host_address`. Returns its
 * number. */
uint64_t process_announce_block(union code_record *record, uintptr_t host_address);

void process_enter_syscall(int64_t number, const uint64_t arguments[6]);
void process_leave_syscall(int64_t number, int64_t result);

/* QEMU is about to end. */
void process_exit(void);

#endif
