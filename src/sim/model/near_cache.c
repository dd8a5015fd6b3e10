#include "sim/model/near_cache.h"

#include <glib.h>

enum {
    HOST_LINE_BYTES = 64,
    FEWEST_GUESSES = 1024,
};

void near_cache_init(struct near_cache *cache, unsigned entries, unsigned ways)
{
    entries = CLAMP(entries, 1, NEAR_PLACES);
    ways = MIN(ways, entries);
    unsigned guesses = MAX(FEWEST_GUESSES, 4U << g_bit_storage(entries - 1));
    *cache = (struct near_cache){
        .entries = g_aligned_alloc(entries + 1, sizeof *cache->entries, HOST_LINE_BYTES),
        .guesses = g_new0(uint16_t, guesses),
        .guess_mask = guesses - 1,
        .now = (uint64_t)entries * NEAR_PLACES,
        .sets = entries / ways,
        .ways = ways,
    };
    cache->entries[entries].key = UINT64_MAX;
    for (uint64_t place = 0; place < entries; place++)
        cache->entries[place] =
            (struct near_entry){UINT64_MAX, cache->now - place * NEAR_PLACES + place};
}

void near_cache_free(struct near_cache *cache)
{
    g_aligned_free(cache->entries);
    g_free(cache->guesses);
}

void near_cache_flush(struct near_cache *cache)
{
    for (size_t place = 0; place < (size_t)cache->sets * cache->ways; place++)
        cache->entries[place].key = UINT64_MAX;
}

ALWAYS_INLINE size_t set_of(const struct near_cache *cache, uint64_t key)
{
    unsigned sets = cache->sets;
    return sets & (sets - 1) ? (uint32_t)key % sets : key & (sets - 1);
}

struct near_entry *near_cache_find(const struct near_cache *cache, uint64_t key)
{
    struct near_entry *set = &cache->entries[set_of(cache, key) * cache->ways];
    for (struct near_entry *entry = set; entry < set + cache->ways; entry++)
        if (entry->key == key)
            return entry;
    return NULL;
}

void near_cache_drop(struct near_cache *cache, uint64_t key)
{
    struct near_entry *entry = near_cache_find(cache, key);
    if (entry)
        *entry = (struct near_entry){UINT64_MAX, entry->stamp % NEAR_PLACES};
}

ALWAYS_INLINE bool search_ways(struct near_cache *cache, uint64_t key, uint16_t *guess,
                               unsigned ways)
{
    struct near_entry *set = &cache->entries[set_of(cache, key) * ways];
    uint64_t oldest = UINT64_MAX;
#pragma GCC unroll 12
    for (struct near_entry *entry = set; entry < set + ways; entry++) {
        uint64_t stamp = entry->stamp;
        if (unlikely(entry->key == key))
            return near_cache_try(cache, key, *guess = (uint16_t)stamp);
        oldest = MIN(oldest, stamp);
    }
    *guess = (uint16_t)oldest;
    cache->now += NEAR_PLACES;
    cache->entries[*guess] = (struct near_entry){key, cache->now + *guess};
    return false;
}

/* The usual shapes get a search with no loop. */
OUT_OF_LINE bool near_cache_search(struct near_cache *cache, uint64_t key, uint16_t *guess)
{
    if (cache->ways == 8)
        return search_ways(cache, key, guess, 8);
    if (cache->ways == 4)
        return search_ways(cache, key, guess, 4);
    if (cache->ways == 12)
        return search_ways(cache, key, guess, 12);
    return search_ways(cache, key, guess, cache->ways);
}
