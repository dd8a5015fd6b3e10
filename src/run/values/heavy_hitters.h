/* How often each value occurred, in bounded memory. It is exact until it is full. From then on rare
 * values make way for new ones, so frequent ones are still found, with counts that may be low. */
#ifndef TAKT_RUN_VALUES_HEAVY_HITTERS_H
#define TAKT_RUN_VALUES_HEAVY_HITTERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* In values. Once `shared` is spent, no table grows beyond its first few. */
struct heavy_hitters_limits {
    uint64_t each, shared;
};

/* Start with all zeros but for `words`. */
struct heavy_hitters {
    unsigned words; /* of a value */
    uint32_t count, room, bucket_mask, hand, misses;
    bool is_capped;
    uint32_t *buckets;
    uint64_t *entries;
};

void heavy_hitters_add(struct heavy_hitters *heavy_hitters, const uint64_t *value,
                       struct heavy_hitters_limits *limits);
void heavy_hitters_clear(struct heavy_hitters *heavy_hitters);

/* Appends the `max` most frequent values, as profile/values.h packs them. */
void heavy_hitters_pack_top(const struct heavy_hitters *heavy_hitters, unsigned max, unsigned bytes,
                            GByteArray *blob);

#endif
