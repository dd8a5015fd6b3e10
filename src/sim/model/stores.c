#include "sim/model/stores.h"

#include <math.h>

enum {
    PAIR_WAYS = 16
};

void stores_init(struct stores *stores, const struct cpu_parameters *cpu)
{
    stores->renaming_reach = (unsigned)fmin(cpu->store_buffer, cpu->renaming_reach);
    stores->forgets_names = cpu->renames_memory || cpu->renames_stack;
    stores->blocked_forward = (uint8_t)fmax(0, cpu->store_forward_failure - cpu->l1d_latency);
    stores->partial_mask = cpu->partial_store_penalty > 0 ? GRANULE_BYTES - 1 : 0;
    stores->boundary_mask = -(uint64_t)cpu->store_boundary;
    /* The sets widen to take the remainder, or 24 pairs would act as 16. */
    unsigned pairs = (unsigned)cpu->renaming_pairs;
    if (pairs)
        near_cache_init(&stores->pairs, pairs,
                        pairs < PAIR_WAYS ? pairs : pairs / (pairs / PAIR_WAYS));
}

void stores_free(struct stores *stores)
{
    near_cache_free(&stores->pairs);
}

/* The latest store to the granule at `at` that the load overlaps, or NO_STORE. */
static size_t overlapping_writer(struct stores *stores, uint64_t at, uint64_t start, uint64_t end)
{
    size_t number = *last_writer(stores, at);
    for (unsigned i = 0; i < GRANULE_BYTES; i++) {
        if (store_distance(stores, number, start, end) < 0)
            return number;
        size_t earlier = stores->earlier_writers[number];
        if (store_age(stores, earlier) <= store_age(stores, number))
            break;
        number = earlier;
    }
    return NO_STORE;
}

OUT_OF_LINE void stores_untangle(struct stores *stores, const struct access_site *site,
                                 uint64_t start, uint64_t end, struct access *access)
{
    size_t youngest = NO_STORE;
    for (uint64_t at = start & -(uint64_t)GRANULE_BYTES; at < end; at += GRANULE_BYTES) {
        size_t number = overlapping_writer(stores, at, start, end);
        if (number != NO_STORE &&
            (youngest == NO_STORE || store_age(stores, number) < store_age(stores, youngest)))
            youngest = number;
    }
    if (youngest == NO_STORE) {
        stores->histories[site->history].confidence = 0;
        return;
    }
    if (store_covers(stores, youngest, start, end))
        stores_forward(stores, site, youngest, start, access);
    else
        stores_block(stores, site, youngest, access);
}
