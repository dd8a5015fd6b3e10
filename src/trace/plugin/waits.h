/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands trace/agent/turns.h the calls that QEMU makes of the host for a guest's system call. */
#ifndef TAKT_TRACE_PLUGIN_WAITS_H
#define TAKT_TRACE_PLUGIN_WAITS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* False if this QEMU does not allow it. Its calls then go straight to the host. */
bool waits_prepare(void);

/* For turns_prepare. */
int64_t waits_raw_call(int64_t number, const uint64_t arguments[6]);

/* Whether the calling thread is in a guest's system call. Other calls are QEMU's own. */
void waits_set_in_call(bool is_in_call);

/* libc's functions, for QEMU's calls. */
int waits_sigaction(int number, const struct sigaction *action, struct sigaction *former);
long waits_syscall(long number, long a, long b, long c, long d, long e, long f);

/* In a thread's exit: the word that QEMU has cleared for CLONE_CHILD_CLEARTID, or 0. Waking its
 * waiters is left to the caller. */
uintptr_t waits_cleared_id(void);

#endif
