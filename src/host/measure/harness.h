/* Runs straight-line machine code on the host, unrolled in a loop.
 *
 * The code may change any register but the stack pointer. At the start of each batch, every
 * general register points to a place of its own in an arena, every word of which holds a pointer
 * into it; so do the sums of two registers, however scaled. Vector registers hold 1.0, and
 * denormal numbers count as zero. The arena has a fixed address, so one thread at a time may use
 * it. Nothing here catches a crash. */
#ifndef TAKT_HOST_MEASURE_HARNESS_H
#define TAKT_HOST_MEASURE_HARNESS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct unrolled {
    uint8_t *code;
    size_t mapped_size;
};

bool unrolled_build(struct unrolled *loop, const uint8_t *bytes, size_t size, unsigned copies,
                    struct error *error);
void unrolled_clear(struct unrolled *loop);

/* A candidate's `run` and `warm`, with the loop as their context. The latter restores the memory
 * around the registers' pointers. */
void unrolled_run(void *loop, uint64_t iterations);
void unrolled_warm(void *loop);

/* The copies for two loops, whose difference is the cost of the code without that of a loop. Both
 * are long enough to hide the loop's counter, and if they can be, fit a micro-op cache. */
struct unroll_plan {
    unsigned fewer, more;
};

struct unroll_plan unroll_plan(size_t instructions);

#endif
