/* SPDX-License-Identifier: MIT */
/* The guest's first stack, and the limit on it. QEMU drops a change to that limit, which would bind
 * its own stack too, so the plugin keeps it for the guest and for the programs that it execs. */
#ifndef TAKT_TRACE_AGENT_STACK_H
#define TAKT_TRACE_AGENT_STACK_H

#include "trace/format/control.h"

#include <sys/types.h>

/* Before QEMU opens the program. */
bool stack_prepare(void);

/* Whether a mapping that QEMU asks for is the stack, with its guard page. */
bool stack_is_mapping(size_t size, int flags);

/* mmap, for QEMU's calls. */
void *stack_watch_mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset);

/* Where QEMU has it, or 0 if it was not seen. */
uintptr_t stack_top(void);

/* Before the guest's first instruction. Returns the guest's address of the pointer that its
 * auxiliary vector holds for AT_RANDOM, or 0 if that is not found. */
uint64_t stack_start(uintptr_t guest_base);

/* After each of these calls, if it succeeded. */
void stack_leave_prlimit(const uint64_t arguments[6], uintptr_t guest_base);
void stack_leave_setrlimit(const uint64_t arguments[6], uintptr_t guest_base);

/* Sets the limit and the size for a program that is about to be exec'd. */
void stack_hand_on(struct control_settings *successor);

#endif
