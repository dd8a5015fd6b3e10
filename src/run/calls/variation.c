#include "run/calls/variation.h"

#include "base/hot.h"

#include <glib.h>
#include <string.h>

enum {
    /* Each doubling has this many buckets, so numbers below twice as many have their own. */
    STEP_BITS = 10,
    STEPS = 1 << STEP_BITS,
};

void variation_clear(struct variation *variation)
{
    g_free(variation->buckets);
}

static size_t bucket_of(uint64_t cycles)
{
    uint64_t shift = excess(g_bit_storage(cycles), STEP_BITS + 1);
    return shift * STEPS + (cycles >> shift);
}

void variation_add(struct variation *variation, struct timed_call call)
{
    size_t bucket = bucket_of(call.cycles), known = variation->bucket_count;
    if (bucket >= known) {
        variation->bucket_count = (bucket / STEPS + 1) * STEPS;
        variation->buckets = g_renew(uint64_t, variation->buckets, variation->bucket_count);
        memset(variation->buckets + known, 0, (variation->bucket_count - known) * sizeof(uint64_t));
    }
    variation->buckets[bucket]++;
    if (!variation->calls || call.cycles < variation->min)
        variation->min = call.cycles;
    if (!variation->calls || call.cycles > variation->slowest.cycles)
        variation->slowest = call;
    variation->calls++;
}

uint64_t variation_percentile(const struct variation *variation, unsigned percent, bool *is_exact)
{
    uint64_t rank = (variation->calls * percent + 99) / 100;
    if (rank == variation->calls)
        return variation->slowest.cycles;
    if (rank <= 1)
        return variation->min;
    size_t bucket = 0;
    for (uint64_t seen = variation->buckets[0]; seen < rank; seen += variation->buckets[bucket])
        bucket++;
    uint64_t shift = excess(bucket / STEPS, 1);
    uint64_t middle = ((bucket - shift * STEPS) << shift) + (UINT64_C(1) << shift) / 2;
    *is_exact &= !shift;
    return CLAMP(middle, variation->min, variation->slowest.cycles);
}
