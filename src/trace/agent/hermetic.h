/* SPDX-License-Identifier: MIT */
/* Gives a guest the same answers about time, chance and its machine in every run. It corrects the
 * buffers that system calls fill; where the result itself must change, it replaces the function of
 * libc that QEMU calls. It knows the calls of x86-64, AArch64 and RISC-V 64; other guests get only
 * those functions. Only for settings.has_origin; unless that is_hermetic too, it fixes just the
 * clocks and random bytes. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_H
#define TAKT_TRACE_AGENT_HERMETIC_H

#include "trace/format/code.h"
#include "trace/format/hermetic.h"
#include "trace/plugin/qemu_api.h"

/* Before QEMU opens the program. `target` is QEMU's name for the architecture. */
bool hermetic_prepare(const char *target, int argc, char **argv);

void hermetic_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block);
void hermetic_enter_syscall(int64_t number, const uint64_t arguments[6], uintptr_t guest_base);
void hermetic_leave_syscall(int64_t result);

/* In both processes. */
void hermetic_after_fork(bool is_child);

struct hermetic_state hermetic_state(void);

/* These two are for any run. Whether system calls give the same time and bytes in every one. */
bool hermetic_fixes_calls(void);

/* Tells the host. */
void hermetic_leak(enum hermetic_leak leak);

#endif
