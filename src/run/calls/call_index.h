/* A map from a pair of numbers to a third. It is asked on every call, for which GLib's is too slow.
 */
#ifndef TAKT_RUN_CALLS_CALL_INDEX_H
#define TAKT_RUN_CALLS_CALL_INDEX_H

#include "base/hot.h"

#include <stddef.h>

struct call_slot {
    uint64_t key; /* 0 if it is free */
    uint32_t node, edge;
};

struct call_index {
    struct call_slot *slots;
    size_t count;
    unsigned bits;
};

void call_index_init(struct call_index *index);
void call_index_clear(struct call_index *index);

/* The key must be new, and not 0. */
void call_index_add(struct call_index *index, struct call_slot slot);

/* Where the search for a key starts. */
static inline size_t call_index_home(const struct call_index *index, uint64_t key)
{
    return scatter(key) >> (64 - index->bits);
}

/* The key's slot, or a free one. */
static inline struct call_slot *call_index_find(const struct call_index *index, uint64_t key)
{
    size_t mask = ((size_t)1 << index->bits) - 1, at = call_index_home(index, key);
    while (index->slots[at].key != key && index->slots[at].key)
        at = (at + 1) & mask;
    return &index->slots[at];
}

#endif
