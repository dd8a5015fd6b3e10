/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Diverts safe_syscall_base, of QEMU's common-user/, through which it makes nearly every call of
 * the host's that can wait. That fails with ERESTARTSYS, and does not call, once `pending` is set.
 */
#ifndef TAKT_TRACE_PLUGIN_SAFE_SYSCALL_H
#define TAKT_TRACE_PLUGIN_SAFE_SYSCALL_H

#include <stdbool.h>

typedef long safe_syscall(const int *pending, long number, long a, long b, long c, long d, long e,
                          long f);

/* Returns a way into the original, or NULL if this QEMU hides it or its code cannot be changed. */
safe_syscall *safe_syscall_divert(safe_syscall *replacement);

#endif
