/* How often each value occurred, in bounded memory. It is exact until it is full. From then on rare
 * values make way for new ones, so frequent ones are still found, with counts that may be low. */
#ifndef TAKT_VALUES_CENSUS_H
#define TAKT_VALUES_CENSUS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* In values. Once `shared` is spent, no census grows beyond its first few. */
struct census_limits {
    uint64_t each, shared;
};

/* Start with all zeros but for `words`. */
struct census {
    unsigned words; /* of a value */
    uint32_t count, room, bucket_mask, hand, misses;
    bool is_capped;
    uint32_t *buckets;
    uint64_t *entries;
};

void census_add(struct census *census, const uint64_t *value, struct census_limits *limits);
void census_clear(struct census *census);

/* Appends the `most` most frequent values, as profile/values.h packs them. */
void census_pack_top(const struct census *census, unsigned most, unsigned bytes, GByteArray *blob);

#endif
