/* The host's constant-rate counter, and pieces of code whose cost in core cycles is known.
 * Each architecture has a file of its own. The counter's ticks are not core cycles. */
#ifndef TAKT_HOST_MEASURE_TIMER_H
#define TAKT_HOST_MEASURE_TIMER_H

#include <stdint.h>

extern const char timer_name[]; /* "tsc" or "cntvct" */

/* Read after all earlier instructions have finished, and before any later one starts. */
uint64_t timer_read(void);

/* Against the kernel's clock. The first call takes 2 ms. */
double timer_ticks_per_second(void);

/* The usual step between two readings that differ, in ticks: 1 for a counter that skips none. */
uint64_t timer_step(void);

enum {
    CLOCK_CHAIN_CYCLES = 96, /* in each iteration */
    SLOW_CHAIN_LINKS = 32,
    WIDTH_PROBE_NOPS = 240, /* in each iteration */
};

/* These have the shape of a campaign's candidate, ignore `context`, and need an iteration at least.
 */

/* A chain of dependent operations on registers, so its time gives the core's clock. */
void clock_chain(void *context, uint64_t iterations);

/* A chain of multiplications, each of a whole number of cycles that depends on the core. A busy
 * sibling thread delays it far less than it does a chain that needs a port in every cycle. */
void slow_chain(void *context, uint64_t iterations);

/* NOPs, which only the core's width limits. A busy sibling thread takes up to half of that. */
void width_probe(void *context, uint64_t iterations);

/* The core cycles in a tick just now, from the best of a few short chains. Takes about 0.1 ms. */
double timer_cycles_per_tick(void);

#endif
