/* The path to memory that a process's cores share: a calendar of how busy it is in each period, so
 * that cores may book it a slice at a time. */
#ifndef TAKT_SIM_ENGINE_BANDWIDTH_H
#define TAKT_SIM_ENGINE_BANDWIDTH_H

#include "machine/cpu/parameters.h"

#include <stdint.h>

enum {
    BANDWIDTH_PERIODS = 1024
};

struct bandwidth {
    uint64_t line_ticks;
    struct booking {
        uint64_t period, ticks;
    } bookings[BANDWIDTH_PERIODS];
};

/* Start with all zeros. */
void bandwidth_init(struct bandwidth *bandwidth, const struct cpu_parameters *cpu);

/* Books so many lines, evenly from cycle `start` to `end`. Returns the cycle by which the last of
 * them has passed, or 0 if they fit. */
uint64_t bandwidth_book(struct bandwidth *bandwidth, uint64_t start, uint64_t end, uint64_t lines);

#endif
