/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The system calls that the plugin watches in every run, on every architecture. */
#ifndef TAKT_PLUGIN_SYSCALLS_H
#define TAKT_PLUGIN_SYSCALLS_H

#include <stdint.h>

enum syscall_kind {
    SYSCALL_OTHER,
    SYSCALL_READ, /* each kind stands for all calls that do the like */
    SYSCALL_OPEN,
    SYSCALL_OPENAT,
    SYSCALL_GETRANDOM,
    SYSCALL_SET_ROBUST_LIST,
    SYSCALL_PRLIMIT,
    SYSCALL_SETRLIMIT,
    SYSCALL_GETPID,
    SYSCALL_CONNECT,
    SYSCALL_SET_TIMER,
    SYSCALL_GET_TIME,
};

/* `target` is QEMU's name for the architecture. */
void syscalls_prepare(const char *target);

enum syscall_kind syscall_kind_of(int64_t number, const uint64_t arguments[6]);

#endif
