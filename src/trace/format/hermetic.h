/* SPDX-License-Identifier: MIT */
/* What host and plugin agree on about what a program takes from outside. */
#ifndef TAKT_TRACE_FORMAT_HERMETIC_H
#define TAKT_TRACE_FORMAT_HERMETIC_H

#include <stdbool.h>
#include <stdint.h>

/* The plugin's arguments that name directories. It keeps each open under a fixed descriptor, whose
 * path in /proc stands in for the directory's own. */
#define HERMETIC_START_ARGUMENT "start="
#define HERMETIC_PROGRAM_ARGUMENT "program="
#define HERMETIC_DESCRIPTORS "/proc/self/fd/"
#define HERMETIC_START_ALIAS HERMETIC_DESCRIPTORS "998"
#define HERMETIC_PROGRAM_ALIAS HERMETIC_DESCRIPTORS "999"

enum {
    HERMETIC_START_DESCRIPTOR = 998,
    HERMETIC_PROGRAM_DESCRIPTOR = 999,
    MAX_SHOWN_CORES = 1024, /* as many as a cpu_set_t holds */
};

/* What a program was seen to use, and takt did not fix. */
enum hermetic_leak {
    LEAK_COUNTER,
    LEAK_PROCESS_ID,
    LEAK_TIMER,
    LEAK_MACHINE_FILE,
    LEAK_NETWORK,
    LEAK_REAL_PATH,
    LEAK_ALIAS_PARENT,
    LEAK_LONG_LISTING,
    LEAK_LISTING_SEEK,
    LEAK_ARCHITECTURE,
    LEAK_OUTSIDE_WAIT,
    /* A hermetic run does not warn of these: it fixes them, or has warned of one above. */
    LEAK_CLOCK,
    LEAK_RANDOM,
    LEAK_AUXILIARY_RANDOM,
    LEAK_CHANGING_FILE,
    LEAK_ADDRESSES,
    LEAK_FREE_THREADS, /* they ran at once, under a QEMU that cannot have them take turns */
    LEAK_KINDS
};

/* Whether any of these leaks differs between two runs in the same place. */
static inline bool leaks_vary(uint32_t leaks)
{
    return leaks & (1U << LEAK_COUNTER | 1U << LEAK_PROCESS_ID | 1U << LEAK_TIMER |
                    1U << LEAK_NETWORK | 1U << LEAK_CLOCK | 1U << LEAK_RANDOM |
                    1U << LEAK_AUXILIARY_RANDOM | 1U << LEAK_CHANGING_FILE | 1U << LEAK_ADDRESSES |
                    1U << LEAK_OUTSIDE_WAIT | 1U << LEAK_FREE_THREADS);
}

/* A program hands this to the one that it execs. */
struct hermetic_state {
    uint64_t nanoseconds;
    uint64_t random;          /* for the kernel's random bytes */
    uint64_t emulator_random; /* for QEMU's: AT_RANDOM, rdrand and its like */
};

/* Where a program's random bytes and clocks start. */
struct run_origin {
    struct hermetic_state state;
    int64_t calendar, monotonic, boot; /* each clock at the run's start, in nanoseconds */
};

#endif
