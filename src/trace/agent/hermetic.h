/* SPDX-License-Identifier: MIT */
/* Gives a guest the same answers about time, chance and its machine in every run. It corrects the
 * buffers that system calls fill; where the result itself must change, the tracer takes it from the
 * hermetic_*.h beside this. Only for settings.has_origin; unless that is_hermetic too, it fixes
 * just the clocks and random bytes. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_H
#define TAKT_TRACE_AGENT_HERMETIC_H

#include "trace/format/hermetic.h"

/* Before the program is opened. `target` is QEMU's name for the architecture. */
bool hermetic_prepare(const char *target, int argc, char **argv);

/* Those of x86-64, AArch64 and RISC-V 64. Other guests get only what the tracer itself answers. */
bool hermetic_knows_calls(void);

void hermetic_enter_syscall(int64_t number, const uint64_t arguments[6], uintptr_t guest_base);
void hermetic_leave_syscall(int64_t result);

/* In both processes. */
void hermetic_after_fork(bool is_child);

struct hermetic_state hermetic_state(void);

/* The next of the sequence behind AT_RANDOM, rdrand and its like. */
uint64_t hermetic_emulator_random(void);

/* The rest are for any run. Whether system calls give the same time and bytes in every one. */
bool hermetic_fixes_calls(void);

/* Tells the host. */
void hermetic_leak(enum hermetic_leak leak);

#endif
