/* SPDX-License-Identifier: MIT */
/* The size of a program's stack. Linux grows a stack on demand, but QEMU maps all of it at once. */
#ifndef TAKT_TRACE_FORMAT_STACK_H
#define TAKT_TRACE_FORMAT_STACK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#define STACK_OPTION "-s" /* QEMU's */
#define STACK_USUAL_BYTES (8ULL << 20)

struct stack_limit {
    uint64_t soft, hard;
};

static inline uint64_t stack_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* For a program that starts under the soft limit `limit`. */
static inline uint64_t stack_bytes_for(uint64_t limit, unsigned word_bytes, bool is_hermetic)
{
    const uint64_t mebibyte = 1 << 20, gibibyte = 1 << 30;
    bool is_narrow = word_bytes < sizeof(uint64_t);
    /* There QEMU packs the other mappings against the stack, so its size would move them. */
    if (is_narrow && is_hermetic)
        return 256 * mebibyte;
    /* QEMU's table of pages grows with the stack, used or not. */
    uint64_t bytes = limit == RLIM_INFINITY ? 4 * gibibyte : limit;
    /* Linux refuses a mapping that is larger than memory, and the program needs addresses too. */
    bytes = stack_min(bytes, (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize() - mebibyte);
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0)
        bytes = stack_min(bytes, space.rlim_cur / 4);
    if (is_narrow)
        bytes = stack_min(bytes, 512 * mebibyte);
    return bytes < STACK_USUAL_BYTES ? STACK_USUAL_BYTES
                                     : (bytes + mebibyte - 1) / mebibyte * mebibyte;
}

#endif
