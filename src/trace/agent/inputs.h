/* SPDX-License-Identifier: MIT */
/* Tells the host of what a guest takes from outside that differs from run to run, such as the time
 * and random bytes. It changes nothing, and works in every run on every architecture. */
#ifndef TAKT_TRACE_AGENT_INPUTS_H
#define TAKT_TRACE_AGENT_INPUTS_H

#include "trace/agent/syscalls.h"
#include "trace/format/code.h"

#include <stdbool.h>

/* `target` is QEMU's name for the architecture. */
void inputs_prepare(const char *target);

/* The tracer fixes the cycle counter, or process IDs, itself. */
void inputs_note_fixed_counter(void);
void inputs_note_fixed_ids(void);

/* For a tracer that watches accesses, before the guest's first instruction. `random_slot` is where
 * that has AT_RANDOM's pointer, or 0. */
void inputs_start(uint64_t random_slot);

void inputs_watch_block(const struct code_block_record *block);

/* An access to this address is to be reported by the call below. */
extern uint64_t inputs_random_slot;
void inputs_note_random_slot(void);

/* Whether such an access could still be the first thing to make the run vary. */
bool inputs_needs_accesses(void);

void inputs_leave_syscall(enum syscall_kind kind, const uint64_t arguments[6], int64_t result,
                          uintptr_t guest_base);

bool inputs_is_random_device(int descriptor);

#endif
