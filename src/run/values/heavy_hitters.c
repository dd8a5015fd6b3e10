#include "run/values/heavy_hitters.h"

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

static size_t entry_words(const struct heavy_hitters *heavy_hitters)
{
    return sizeof(struct entry) / sizeof(uint64_t) + heavy_hitters->words;
}

static struct entry *entry_at(const struct heavy_hitters *heavy_hitters, uint32_t index)
{
    return (struct entry *)(heavy_hitters->entries + index * entry_words(heavy_hitters));
}

ALWAYS_INLINE uint32_t *bucket_of(const struct heavy_hitters *heavy_hitters, const uint64_t *value,
                                  unsigned words)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < words; i++)
        hash = scatter(hash >> 29 ^ hash ^ value[i] ^ value[i] >> 32);
    return &heavy_hitters->buckets[hash >> 32 & heavy_hitters->bucket_mask];
}

static void link_entry(struct heavy_hitters *heavy_hitters, uint32_t index)
{
    struct entry *entry = entry_at(heavy_hitters, index);
    uint32_t *bucket = bucket_of(heavy_hitters, entry->value, heavy_hitters->words);
    entry->next = *bucket;
    *bucket = index + 1;
}

static void unlink_entry(struct heavy_hitters *heavy_hitters, uint32_t index)
{
    struct entry *entry = entry_at(heavy_hitters, index);
    uint32_t *link = bucket_of(heavy_hitters, entry->value, heavy_hitters->words);
    while (*link != index + 1)
        link = &entry_at(heavy_hitters, *link - 1)->next;
    *link = entry->next;
}

OUT_OF_LINE static bool grow(struct heavy_hitters *heavy_hitters,
                             struct heavy_hitters_limits *limits)
{
    uint64_t room = MIN(MAX(FIRST_ROOM, 2 * (uint64_t)heavy_hitters->room), limits->each);
    if (heavy_hitters->room &&
        (room == heavy_hitters->room || room - heavy_hitters->room > limits->shared))
        return false;
    limits->shared -= MIN(room - heavy_hitters->room, limits->shared);
    heavy_hitters->room = (uint32_t)room;
    heavy_hitters->entries =
        g_renew(uint64_t, heavy_hitters->entries, room *entry_words(heavy_hitters));
    heavy_hitters->bucket_mask = (4U << g_bit_storage(room - 1)) - 1;
    g_free(heavy_hitters->buckets);
    heavy_hitters->buckets = g_new0(uint32_t, heavy_hitters->bucket_mask + (size_t)1);
    for (uint32_t i = 0; i < heavy_hitters->count; i++)
        link_entry(heavy_hitters, i);
    return true;
}

static bool holds(const struct entry *entry, const uint64_t *value, unsigned words)
{
    for (unsigned i = 0; i < words; i++)
        if (entry->value[i] != value[i])
            return false;
    return true;
}

OUT_OF_LINE static void admit(struct heavy_hitters *heavy_hitters, const uint64_t *value,
                              struct heavy_hitters_limits *limits)
{
    uint32_t index = heavy_hitters->count;
    if (index < heavy_hitters->room || (!heavy_hitters->is_capped && grow(heavy_hitters, limits))) {
        heavy_hitters->count++;
    } else {
        heavy_hitters->is_capped = true;
        index = heavy_hitters->hand =
            heavy_hitters->hand + 1 < heavy_hitters->count ? heavy_hitters->hand + 1 : 0;
        uint32_t *credit = &entry_at(heavy_hitters, index)->credit;
        if (*credit > PATIENCE) {
            *credit -= PATIENCE;
            return;
        }
        unlink_entry(heavy_hitters, index);
    }
    struct entry *entry = entry_at(heavy_hitters, index);
    entry->count = entry->credit = 1;
    for (unsigned i = 0; i < heavy_hitters->words; i++)
        entry->value[i] = value[i];
    link_entry(heavy_hitters, index);
}

ALWAYS_INLINE void add(struct heavy_hitters *heavy_hitters, const uint64_t *value, unsigned words,
                       struct heavy_hitters_limits *limits)
{
    for (uint32_t link = heavy_hitters->count ? *bucket_of(heavy_hitters, value, words) : 0;
         link;) {
        struct entry *entry = entry_at(heavy_hitters, link - 1);
        if (holds(entry, value, words)) {
            entry->count++;
            entry->credit += entry->credit < UINT32_MAX;
            return;
        }
        link = entry->next;
    }
    /* The choice has no period, so that a loop's cannot hide a value. */
    if (!heavy_hitters->is_capped || scatter(++heavy_hitters->misses) < UINT64_MAX / PATIENCE)
        admit(heavy_hitters, value, limits);
}

void heavy_hitters_add(struct heavy_hitters *heavy_hitters, const uint64_t *value,
                       struct heavy_hitters_limits *limits)
{
    if (likely(heavy_hitters->words == 1))
        add(heavy_hitters, value, 1, limits);
    else
        add(heavy_hitters, value, heavy_hitters->words, limits);
}

void heavy_hitters_clear(struct heavy_hitters *heavy_hitters)
{
    g_free(heavy_hitters->buckets);
    g_free(heavy_hitters->entries);
}

static int max_frequent_first(const void *a, const void *b)
{
    uint64_t first = (*(const struct entry *const *)a)->count;
    uint64_t second = (*(const struct entry *const *)b)->count;
    return (first < second) - (first > second);
}

void heavy_hitters_pack_top(const struct heavy_hitters *heavy_hitters, unsigned max, unsigned bytes,
                            GByteArray *blob)
{
    g_autoptr(GPtrArray) ranked = g_ptr_array_sized_new(heavy_hitters->count);
    for (uint32_t i = 0; i < heavy_hitters->count; i++)
        g_ptr_array_add(ranked, entry_at(heavy_hitters, i));
    g_ptr_array_sort(ranked, max_frequent_first);
    for (unsigned i = 0; i < MIN(max, ranked->len); i++) {
        const struct entry *entry = ranked->pdata[i];
        values_pack_frequent(blob, (struct frequent_value){entry->count, (uint8_t *)entry->value},
                             bytes);
    }
}
