/* Where a load or store finds its data: the TLBs, the caches, or a store that is still in flight.
 */
#ifndef TAKT_MODEL_DATA_SIDE_H
#define TAKT_MODEL_DATA_SIDE_H

#include "model/near_cache.h"
#include "model/outer_caches.h"
#include "model/prefetcher.h"
#include "model/tlb.h"

enum {
    GRANULE_BITS = 2,
    GRANULES = 4096,
    RENAMING_CONFIDENCE = 15, /* executions of a load */
    FORM_PREDICTABLE = 1 << 15,
};

/* One instruction's loads, or its stores. */
struct access_site {
    uint16_t site;         /* as in the trace */
    uint16_t address_form; /* FORM_PREDICTABLE, and a name that a load may share with its store */
    uint16_t own;          /* a hash of the instruction's address */
    uint8_t latency, forward;
    uint8_t source;     /* a shorter one, of a store; of a load, that of the store that it reads */
    uint8_t confidence; /* for how long it has read that one */
};

struct data_side {
    struct near_cache l1, second_tlb;
    unsigned line_bits;
    unsigned renaming_reach;
    unsigned renamable; /* of the latest stores: those within reach that it has not forgotten */
    bool forgets_names; /* at a mispredict */
    bool is_perfect;    /* its misses count as hits */
    struct near_cache
        pairs; /* the loads whose stores are predicted; no keys if there is no limit */
    uint8_t blocked_forward;
    uint8_t next_store;
    struct outer_caches *outer;
    struct recent_store {
        uint64_t address;
        uint16_t size, address_form;
        uint8_t source;
    } stores[STORE_HISTORY];
    uint8_t latest_of[UINT8_MAX + 1]; /* each source's latest store */
    uint8_t last_writers[GRANULES];   /* a guess at the store that last wrote each granule */
    struct prefetcher prefetcher;
    struct tlb tlb;
};

void data_side_init(struct data_side *data, const struct cpu_parameters *cpu,
                    struct outer_caches *outer);
void data_side_free(struct data_side *data);

unsigned data_side_miss(struct data_side *data, uint64_t instruction, uint64_t line);
unsigned data_side_miss_tlb(struct data_side *data, uint64_t page);
struct access data_side_split(struct data_side *data, uint64_t instruction, uint64_t line,
                              struct access first);

/* `instruction` is a number that tells the accessing instruction from others, odd for a store. */
ALWAYS_INLINE struct access data_side_touch(struct data_side *data, uint64_t instruction,
                                            uint64_t address, unsigned size)
{
    struct access access = {.store = NO_STORE};
    unsigned place;
    if (unlikely(!tlb_touch(&data->tlb, address >> PAGE_BITS)))
        access.flags = data_side_miss_tlb(data, address >> PAGE_BITS);
    uint64_t line = address >> data->line_bits;
    if (unlikely(!near_cache_touch(&data->l1, line, &place)))
        access.flags |= data_side_miss(data, instruction, line);
    access.line = (uint16_t)place;
    if (unlikely((address + size - 1) >> data->line_bits != line))
        return data_side_split(data, instruction, line + 1, access);
    return access;
}

ALWAYS_INLINE uint8_t *last_writer(struct data_side *data, uint64_t address)
{
    return &data->last_writers[(address >> GRANULE_BITS) % GRANULES];
}

ALWAYS_INLINE void data_side_note_store(struct data_side *data, const struct access_site *site,
                                        uint64_t address, unsigned size)
{
    uint8_t number = data->next_store++;
    data->stores[number] =
        (struct recent_store){address, (uint16_t)size, site->address_form, site->source};
    data->latest_of[site->source] = number;
    data->renamable += data->renamable < data->renaming_reach;
    *last_writer(data, address) = number;
    *last_writer(data, address + size - 1) = number;
    for (unsigned offset = 1 << GRANULE_BITS; unlikely(offset + (1 << GRANULE_BITS) < size);
         offset += 1 << GRANULE_BITS)
        *last_writer(data, address + offset) = number;
}

ALWAYS_INLINE void data_side_note_mispredict(struct data_side *data)
{
    data->renamable = data->forgets_names ? 0 : data->renamable;
}

ALWAYS_INLINE bool store_overlaps(const struct recent_store *store, uint64_t address, unsigned size)
{
    return address + size - 1 - store->address < (uint64_t)store->size + size - 1;
}

ALWAYS_INLINE bool data_side_renames(struct data_side *data, struct access_site *site,
                                     const struct recent_store *store)
{
    if (site->address_form == store->address_form && site->address_form & ~FORM_PREDICTABLE)
        return true;
    if (!(site->address_form & store->address_form & FORM_PREDICTABLE))
        return false;
    unsigned place;
    if (data->pairs.keys && site->confidence && !near_cache_touch(&data->pairs, site->own, &place))
        site->confidence = 0;
    return site->confidence >= RENAMING_CONFIDENCE;
}

/* For a load that overlaps the store numbered `first` or `last`, which wrote those of its bytes. */
ALWAYS_INLINE void data_side_forward(struct data_side *data, struct access_site *site,
                                     uint8_t first, uint8_t last, uint64_t address, unsigned size,
                                     struct access *access)
{
    const struct recent_store *store = &data->stores[first];
    uint8_t newest = (uint8_t)(data->next_store - 1), age = (uint8_t)(newest - first);
    uint64_t offset = address - store->address;
    bool is_overwritten = first != last && (uint8_t)(newest - last) < age &&
                          store_overlaps(&data->stores[last], address, size);
    if (unlikely(offset >= store->size || offset + size > store->size || is_overwritten)) {
        access->store = is_overwritten || !store_overlaps(store, address, size) ? last : first;
        access->forward = data->blocked_forward;
        access->flags |= ACCESS_BLOCKED;
        return;
    }
    bool is_as_before = (store->source == site->source) & (data->latest_of[store->source] == first);
    site->confidence = is_as_before ? site->confidence + (site->confidence < UINT8_MAX) : 0;
    site->source = store->source;
    access->store = first;
    access->forward = site->forward;
    if ((age < data->renamable) & (offset == 0) && data_side_renames(data, site, store))
        access->latency = access->forward = 0;
}

ALWAYS_INLINE void data_side_find_store(struct data_side *data, struct access_site *site,
                                        uint64_t address, unsigned size, struct access *access)
{
    uint8_t first = *last_writer(data, address), last = *last_writer(data, address + size - 1);
    access->latency = site->latency;
    if (store_overlaps(&data->stores[first], address, size) ||
        store_overlaps(&data->stores[last], address, size))
        data_side_forward(data, site, first, last, address, size, access);
    else
        site->confidence = 0;
}

#endif
