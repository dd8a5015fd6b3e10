#include "model/stores.h"

#include <math.h>

enum {
    PAIR_WAYS = 16
};

void stores_init(struct stores *stores, const struct cpu_parameters *cpu)
{
    stores->renaming_reach = (unsigned)fmin(cpu->store_buffer, cpu->renaming_reach);
    stores->forgets_names = cpu->renames_memory;
    stores->blocked_forward = (uint8_t)cpu->store_forward_failure;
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

OUT_OF_LINE void stores_untangle(struct stores *stores, struct access_site *site, uint64_t start,
                                 uint64_t end, struct access *access)
{
    uint8_t first = *last_writer(stores, start), last = *last_writer(stores, end - 1);
    bool is_overwritten = store_age(stores, last) < store_age(stores, first) &&
                          store_distance(stores, last, start, end) < 0;
    if (!is_overwritten && store_covers(stores, first, start, end)) {
        stores_forward(stores, site, first, start, access);
        return;
    }
    access->store = is_overwritten || store_distance(stores, first, start, end) >= 0 ? last : first;
    access->forward = stores->blocked_forward;
    access->flags |= ACCESS_BLOCKED;
}
