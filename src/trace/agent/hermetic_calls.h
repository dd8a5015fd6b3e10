/* SPDX-License-Identifier: MIT */
/* The guest's system calls that a hermetic run attends to. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_CALLS_H
#define TAKT_TRACE_AGENT_HERMETIC_CALLS_H

#include <stdint.h>

/* Each with its number on x86-64, and in Linux's generic table; -1 where there is none. */
/* clang-format off */
#define GUEST_CALLS(X) \
    X(READ, 0, 63) X(PREAD, 17, 67) X(READV, 19, 65) X(GETRANDOM, 318, 278) \
    X(OPEN, 2, -1) X(OPENAT, 257, 56) X(CLOSE, 3, 57) X(CLOSE_RANGE, 436, 436) X(CHDIR, 80, 49) \
    X(READLINK, 89, -1) X(READLINKAT, 267, 78) X(GETDENTS, 217, 61) X(LSEEK, 8, 62) \
    X(STAT, 4, -1) X(FSTAT, 5, 80) X(LSTAT, 6, -1) X(FSTATAT, 262, 79) X(STATX, 332, 291) \
    X(UNAME, 63, 160) \
    X(NANOSLEEP, 35, 101) X(CLOCK_NANOSLEEP, 230, 115) X(FUTEX, 202, 98) X(POLL, 7, -1) \
    X(PPOLL, 271, 73) X(SELECT, 23, -1) X(PSELECT, 270, 72) X(EPOLL_WAIT, 232, -1) \
    X(EPOLL_PWAIT, 281, 22) X(SIGTIMEDWAIT, 128, 137)
/* clang-format on */

#define GUEST_CALL_KIND(name, x86, generic) GUEST_##name,
enum call_kind {
    GUEST_CALLS(GUEST_CALL_KIND) GUEST_OTHER
};

struct guest_call {
    enum call_kind kind;
    uint64_t arguments[6];
    uintptr_t guest_base;
};

static inline void *guest_memory(const struct guest_call *call, uint64_t address)
{
    const uint64_t untagged = UINT64_MAX >> 8; /* AArch64 ignores the top byte */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the guest's memory is the tracer's own. */
    return address ? (void *)(call->guest_base + (address & untagged)) : (void *)0;
}

/* Where an argument points, or NULL. It can be trusted only once the call has used it. */
static inline void *guest_argument(const struct guest_call *call, unsigned index)
{
    return guest_memory(call, call->arguments[index]);
}

#endif
