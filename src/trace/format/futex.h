/* SPDX-License-Identifier: MIT */
/* Sleeping on a word of shared memory. The traced program can overwrite that word, so every sleep
 * is short, and the sleeper looks again at what it waits for. */
#ifndef TAKT_TRACE_FORMAT_FUTEX_H
#define TAKT_TRACE_FORMAT_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline void futex_sleep_while(_Atomic uint32_t *word, uint32_t value)
{
    struct timespec longest = {.tv_nsec = 100L * 1000 * 1000};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &longest, NULL, 0);
}

static inline void futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

#endif
