/* SPDX-License-Identifier: MIT */
/* The events in the traced process's life: its start, its system calls, its forks and its end. */
#ifndef TAKT_TRACE_AGENT_PROCESS_H
#define TAKT_TRACE_AGENT_PROCESS_H

#include "trace/format/code.h"

#include <stdbool.h>
#include <stdint.h>

bool process_prepare(int control_segment);

/* Sends the host a block that is being translated, whose bytes QEMU has at `host_address`. Returns
 * its number. */
uint64_t process_announce_block(union code_record *record, uintptr_t host_address);

void process_enter_syscall(int64_t number, const uint64_t arguments[6]);
void process_leave_syscall(int64_t number, int64_t result);

/* QEMU is about to end. */
void process_exit(void);

#endif
