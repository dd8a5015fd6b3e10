/* The latest stores, and what each load gets from them: forwarding, its failure, or renaming. */
#ifndef TAKT_SIM_MODEL_STORES_H
#define TAKT_SIM_MODEL_STORES_H

#include "machine/cpu/parameters.h"
#include "sim/model/events.h"
#include "sim/model/near_cache.h"

#include <stddef.h>

enum {
    GRANULE_BITS = 2,
    GRANULE_BYTES = 1 << GRANULE_BITS,
    GRANULES = 4096,
    RENAMING_CONFIDENCE = 15, /* executions of a load */
    FORM_PREDICTABLE = 1 << 15,
};

/* What renaming knows of a load or a store. */
struct pairing {
    uint16_t address_form; /* FORM_PREDICTABLE, and a name that a load may share with its store */
    uint8_t source; /* a hash of a store's address in the code; of a load, its likeliest store's */
    bool never_forwards;
};

/* Above a site's number in the trace. No word has them, so such a site takes the slow path. */
enum {
    SITE_NUMBER_MASK = (1 << 12) - 1,
    SITE_ELEMENT = 1 << 12, /* of a gather or scatter: it takes one word */
    SITE_LOW_HALF = 1 << 13,
    SITE_HIGH_HALF = 1 << 14,
    SITE_MASKED_STORE = 1 << 15,
    SITE_BOTH_HALVES = SITE_LOW_HALF | SITE_HIGH_HALF, /* of one that has only a hint */
};

/* One instruction's loads, or its stores, or a part of them. */
struct access_site {
    uint16_t site;    /* as in the trace, with those flags */
    uint16_t own;     /* a hash of the instruction's address */
    uint16_t history; /* its place among its block's */
    uint16_t widest;  /* in bytes, whatever the trace says */
    uint8_t latency, forward;
    struct pairing pairing;
    uint8_t use;        /* an enum access_use */
    uint8_t hint : 4;   /* an enum cache_hint */
    uint8_t atomic : 2; /* an enum atomic_kind */
    bool is_hinted : 1, is_locked : 1;
};

/* What a core has learnt of a load. All zeros at first. */
struct load_history {
    uint8_t change;     /* the bits in which its store's source differs from the likeliest */
    uint8_t confidence; /* for how long it has read that one */
};

struct stores {
    struct load_history *histories; /* of the running block */
    uint64_t count;                 /* its low byte numbers the next store */
    uint64_t forgotten;             /* the count at which renaming last forgot all */
    unsigned renaming_reach;
    bool forgets_names;      /* at a mispredict */
    uint8_t blocked_forward; /* beyond the load's own latency */
    uint8_t partial_mask;    /* the bits of an address within a word, if that matters */
    uint64_t boundary_mask;  /* the bits in which the ends of a store that counts twice differ */
    struct near_cache pairs; /* the loads whose stores are predicted; no entries if unlimited */
    uint64_t starts[STORE_HISTORY], ends[STORE_HISTORY];
    struct pairing pairings[STORE_HISTORY];
    uint8_t latest_of[UINT8_MAX + 1];       /* each source's latest store */
    uint8_t earlier_writers[STORE_HISTORY]; /* of each store's first granule */
    uint8_t last_writers[GRANULES];         /* a guess at the store that last wrote each granule */
};

/* Start with all zeros. */
void stores_init(struct stores *stores, const struct cpu_parameters *cpu);
void stores_free(struct stores *stores);

/* For a load whose first and last bytes are not plainly one store's. */
void stores_untangle(struct stores *stores, const struct access_site *site, uint64_t start,
                     uint64_t end, struct access *access);

ALWAYS_INLINE uint8_t *last_writer(struct stores *stores, uint64_t address)
{
    return &stores->last_writers[(address >> GRANULE_BITS) % GRANULES];
}

ALWAYS_INLINE void stores_note(struct stores *stores, const struct access_site *site,
                               uint64_t start, uint64_t end)
{
    uint8_t number = (uint8_t)stores->count++;
    stores->starts[number] = start;
    stores->ends[number] = end;
    stores->pairings[number] = site->pairing;
    stores->latest_of[site->pairing.source] = number;
    stores->earlier_writers[number] = *last_writer(stores, start);
    *last_writer(stores, start) = number;
    *last_writer(stores, end - 1) = number;
    for (start += GRANULE_BYTES; unlikely(start + GRANULE_BYTES < end); start += GRANULE_BYTES)
        *last_writer(stores, start) = number;
}

ALWAYS_INLINE void stores_note_mispredict(struct stores *stores)
{
    stores->forgotten = stores->forgets_names ? stores->count : 0;
}

/* Negative if they overlap. Either comparison alone would be a branch that is hard to predict. */
ALWAYS_INLINE int64_t store_distance(const struct stores *stores, size_t number, uint64_t start,
                                     uint64_t end)
{
    return (int64_t)((start - stores->ends[number]) & (stores->starts[number] - end));
}

ALWAYS_INLINE bool store_covers(const struct stores *stores, size_t number, uint64_t start,
                                uint64_t end)
{
    return stores->starts[number] <= start && end <= stores->ends[number];
}

ALWAYS_INLINE uint8_t store_age(const struct stores *stores, size_t number)
{
    return (uint8_t)(stores->count - 1 - number);
}

ALWAYS_INLINE bool stores_rename(struct stores *stores, const struct access_site *site,
                                 size_t number)
{
    struct load_history *load = &stores->histories[site->history];
    unsigned age = store_age(stores, number), form = stores->pairings[number].address_form;
    if (age >= stores->renaming_reach || age >= stores->count - stores->forgotten)
        return false;
    if (site->pairing.address_form == form && form & ~FORM_PREDICTABLE)
        return true;
    if (!(site->pairing.address_form & form & FORM_PREDICTABLE))
        return false;
    if (stores->pairs.entries && load->confidence && !near_cache_touch(&stores->pairs, site->own))
        load->confidence = 0;
    return load->confidence >= RENAMING_CONFIDENCE;
}

ALWAYS_INLINE void stores_block(const struct stores *stores, const struct access_site *site,
                                size_t number, struct access *access)
{
    access->store = (uint16_t)number;
    access->forward = stores->blocked_forward + site->latency;
    access->flags |= ACCESS_BLOCKED;
}

/* For a load that has all its bytes from the store `number`. */
ALWAYS_INLINE void stores_forward(struct stores *stores, const struct access_site *site,
                                  size_t number, uint64_t start, struct access *access)
{
    if (unlikely(stores->pairings[number].never_forwards)) {
        stores_block(stores, site, number, access);
        return;
    }
    struct load_history *load = &stores->histories[site->history];
    uint8_t source = stores->pairings[number].source;
    if ((source ^ site->pairing.source) == load->change && stores->latest_of[source] == number) {
        load->confidence += load->confidence < RENAMING_CONFIDENCE;
    } else {
        load->change = source ^ site->pairing.source;
        load->confidence = 0;
    }
    access->store = (uint16_t)number;
    access->forward = site->forward;
    if (start == stores->starts[number] && stores_rename(stores, site, number))
        access->latency = access->forward = 0;
}

/* Completes the access of a load. */
ALWAYS_INLINE void stores_find(struct stores *stores, const struct access_site *site,
                               uint64_t start, uint64_t end, struct access *access)
{
    size_t first = *last_writer(stores, start), last = *last_writer(stores, end - 1);
    access->latency = site->latency;
    /* A store to another part of a granule may hide the one that matters. */
    uint64_t from = start & -(uint64_t)GRANULE_BYTES, to = ((end - 1) | (GRANULE_BYTES - 1)) + 1;
    if ((store_distance(stores, first, from, to) | store_distance(stores, last, from, to)) >= 0)
        stores->histories[site->history].confidence = 0;
    else if (likely(first == last && store_covers(stores, first, start, end)))
        stores_forward(stores, site, first, start, access);
    else
        stores_untangle(stores, site, start, end, access);
}

#endif
