/* A small set-associative LRU cache, of tags only, that nearly always hits: a hit is one compare.
 * An entry keeps its place for as long as it stays. */
#ifndef TAKT_SIM_MODEL_NEAR_CACHE_H
#define TAKT_SIM_MODEL_NEAR_CACHE_H

#include "base/hot.h"

#include <stdbool.h>

enum {
    NEAR_PLACES = 1 << 16
};

struct near_entry {
    uint64_t key;
    /* The time of its last use, above its own place: a set's least stamp names its victim. */
    uint64_t stamp;
};

struct near_cache {
    struct near_entry *entries;
    uint16_t *guesses; /* where a key with these low bits was last found */
    uint64_t guess_mask;
    uint64_t now;
    unsigned sets, ways;
};

/* At most NEAR_PLACES entries. Keys that differ by a multiple of entries / ways share a set. */
void near_cache_init(struct near_cache *cache, unsigned entries, unsigned ways);
void near_cache_free(struct near_cache *cache);
void near_cache_flush(struct near_cache *cache);

/* The key's entry, or NULL. Nothing changes. */
struct near_entry *near_cache_find(const struct near_cache *cache, uint64_t key);
void near_cache_drop(struct near_cache *cache, uint64_t key);

/* As near_cache_touch_at, without trying the guess first. */
bool near_cache_search(struct near_cache *cache, uint64_t key, uint16_t *guess);

ALWAYS_INLINE uint16_t *near_cache_guess(const struct near_cache *cache, uint64_t key)
{
    return &cache->guesses[key & cache->guess_mask];
}

/* A place that holds no key, in a cache of fewer than NEAR_PLACES entries. */
static inline uint16_t near_cache_nowhere(const struct near_cache *cache)
{
    return (uint16_t)(cache->sets * cache->ways);
}

/* Makes `key` the most recent if it is at `place`. Otherwise changes nothing. */
ALWAYS_INLINE bool near_cache_try(struct near_cache *cache, uint64_t key, uint64_t place)
{
    struct near_entry *entry = &cache->entries[place];
    if (unlikely(entry->key != key))
        return false;
    cache->now += NEAR_PLACES;
    entry->stamp = cache->now + place;
    return true;
}

/* Makes `key` the most recent, and returns whether it was present. `guess` may hold any place in
 * the cache, and is left holding the key's. */
ALWAYS_INLINE bool near_cache_touch_at(struct near_cache *cache, uint64_t key, uint16_t *guess)
{
    return near_cache_try(cache, key, *guess) || near_cache_search(cache, key, guess);
}

/* The same, with the cache's own guess. */
ALWAYS_INLINE bool near_cache_touch(struct near_cache *cache, uint64_t key)
{
    return near_cache_touch_at(cache, key, near_cache_guess(cache, key));
}

#endif
