/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Watches system calls for trace/format/shortfalls.h. */
#ifndef TAKT_TRACE_PLUGIN_SHORTFALLS_H
#define TAKT_TRACE_PLUGIN_SHORTFALLS_H

#include <stdint.h>

/* `target` is QEMU's name for the architecture. */
void shortfalls_prepare(const char *target);

/* Ends the process if it is about to map a sanitizer's shadow memory. */
void shortfalls_enter_syscall(int64_t number, const uint64_t *arguments);
void shortfalls_leave_syscall(int64_t number, int64_t result);

#endif
