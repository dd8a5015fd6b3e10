#include "values/census.h"

#include "base/hot.h"
#include "profile/values.h"

enum {
    FIRST_ROOM = 2,
    PATIENCE = 8, /* once it is full, one new value in so many looks for room */
};

/* Links are an entry's index plus 1, or 0. */
struct entry {
    uint64_t count;
    uint32_t credit; /* rises as it occurs, and falls as others look for room: Misra and Gries */
    uint32_t next;
    uint64_t value[];
};

static size_t entry_words(const struct census *census)
{
    return sizeof(struct entry) / sizeof(uint64_t) + census->words;
}

static struct entry *entry_at(const struct census *census, uint32_t index)
{
    return (struct entry *)(census->entries + index * entry_words(census));
}

ALWAYS_INLINE uint32_t *bucket_of(const struct census *census, const uint64_t *value,
                                  unsigned words)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < words; i++)
        hash = scatter(hash >> 29 ^ hash ^ value[i] ^ value[i] >> 32);
    return &census->buckets[hash >> 32 & census->bucket_mask];
}

static void link_entry(struct census *census, uint32_t index)
{
    struct entry *entry = entry_at(census, index);
    uint32_t *bucket = bucket_of(census, entry->value, census->words);
    entry->next = *bucket;
    *bucket = index + 1;
}

static void unlink_entry(struct census *census, uint32_t index)
{
    struct entry *entry = entry_at(census, index);
    uint32_t *link = bucket_of(census, entry->value, census->words);
    while (*link != index + 1)
        link = &entry_at(census, *link - 1)->next;
    *link = entry->next;
}

OUT_OF_LINE static bool grow(struct census *census, struct census_limits *limits)
{
    uint64_t room = MIN(MAX(FIRST_ROOM, 2 * (uint64_t)census->room), limits->each);
    if (census->room && (room == census->room || room - census->room > limits->shared))
        return false;
    limits->shared -= MIN(room - census->room, limits->shared);
    census->room = (uint32_t)room;
    census->entries = g_renew(uint64_t, census->entries, room *entry_words(census));
    census->bucket_mask = (4U << g_bit_storage(room - 1)) - 1;
    g_free(census->buckets);
    census->buckets = g_new0(uint32_t, census->bucket_mask + (size_t)1);
    for (uint32_t i = 0; i < census->count; i++)
        link_entry(census, i);
    return true;
}

static bool holds(const struct entry *entry, const uint64_t *value, unsigned words)
{
    for (unsigned i = 0; i < words; i++)
        if (entry->value[i] != value[i])
            return false;
    return true;
}

OUT_OF_LINE static void admit(struct census *census, const uint64_t *value,
                              struct census_limits *limits)
{
    uint32_t index = census->count;
    if (index < census->room || (!census->is_capped && grow(census, limits))) {
        census->count++;
    } else {
        census->is_capped = true;
        index = census->hand = census->hand + 1 < census->count ? census->hand + 1 : 0;
        uint32_t *credit = &entry_at(census, index)->credit;
        if (*credit > PATIENCE) {
            *credit -= PATIENCE;
            return;
        }
        unlink_entry(census, index);
    }
    struct entry *entry = entry_at(census, index);
    entry->count = entry->credit = 1;
    for (unsigned i = 0; i < census->words; i++)
        entry->value[i] = value[i];
    link_entry(census, index);
}

ALWAYS_INLINE void add(struct census *census, const uint64_t *value, unsigned words,
                       struct census_limits *limits)
{
    for (uint32_t link = census->count ? *bucket_of(census, value, words) : 0; link;) {
        struct entry *entry = entry_at(census, link - 1);
        if (holds(entry, value, words)) {
            entry->count++;
            entry->credit += entry->credit < UINT32_MAX;
            return;
        }
        link = entry->next;
    }
    /* The choice has no period, so that a loop's cannot hide a value. */
    if (!census->is_capped || scatter(++census->misses) < UINT64_MAX / PATIENCE)
        admit(census, value, limits);
}

void census_add(struct census *census, const uint64_t *value, struct census_limits *limits)
{
    if (likely(census->words == 1))
        add(census, value, 1, limits);
    else
        add(census, value, census->words, limits);
}

void census_clear(struct census *census)
{
    g_free(census->buckets);
    g_free(census->entries);
}

static int most_frequent_first(const void *a, const void *b)
{
    uint64_t first = (*(const struct entry *const *)a)->count;
    uint64_t second = (*(const struct entry *const *)b)->count;
    return (first < second) - (first > second);
}

void census_pack_top(const struct census *census, unsigned most, unsigned bytes, GByteArray *blob)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_sized_new(census->count);
    for (uint32_t i = 0; i < census->count; i++)
        g_ptr_array_add(ranked, entry_at(census, i));
    g_ptr_array_sort(ranked, most_frequent_first);
    for (unsigned i = 0; i < MIN(most, ranked->len); i++) {
        const struct entry *entry = ranked->pdata[i];
        values_pack_frequent(blob, (struct frequent_value){entry->count, (uint8_t *)entry->value},
                             bytes);
    }
}
