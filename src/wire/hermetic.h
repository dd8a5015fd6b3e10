/* SPDX-License-Identifier: MIT */
/* What host and plugin agree on for a hermetic run. */
#ifndef TAKT_WIRE_HERMETIC_H
#define TAKT_WIRE_HERMETIC_H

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
};

/* What a program was seen to use, and takt cannot fix. */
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
    LEAK_KINDS
};

/* A program hands this to the one that it execs. */
struct hermetic_state {
    uint64_t nanoseconds, random;
};

#endif
