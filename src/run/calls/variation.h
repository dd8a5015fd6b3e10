/* The spread of many calls' cycles, in memory that grows with the logarithm of the longest. */
#ifndef TAKT_RUN_CALLS_VARIATION_H
#define TAKT_RUN_CALLS_VARIATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct timed_call {
    uint64_t number, start, cycles;
    unsigned thread;
};

/* Start with all zeros. */
struct variation {
    uint64_t calls, min;
    struct timed_call slowest; /* the first of them */
    uint64_t *buckets;
    size_t bucket_count;
};

void variation_clear(struct variation *variation);
void variation_add(struct variation *variation, struct timed_call call);

/* The least cycles that `percent` of the calls did not exceed. Clears `is_exact` if the result may
 * be off, which is by under 0.1%. There must have been a call. */
uint64_t variation_percentile(const struct variation *variation, unsigned percent, bool *is_exact);

#endif
