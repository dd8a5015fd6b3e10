/* Where a load or store finds its line: the TLBs and the caches. */
#ifndef TAKT_SIM_MODEL_DATA_SIDE_H
#define TAKT_SIM_MODEL_DATA_SIDE_H

#include "sim/model/near_cache.h"
#include "sim/model/outer_caches.h"
#include "sim/model/prefetcher.h"
#include "sim/model/tlb.h"

#include <stddef.h>

struct data_side {
    struct near_cache l1, second_tlb;
    /* By enum access_use, the L1's guesses for a plain hit. A thread with siblings has its own,
     * which lead only to lines that it has the right to use so. */
    uint16_t *quick[USE_COUNT];
    unsigned line_bits;
    bool is_perfect; /* its misses count as hits */
    struct outer_caches *outer;
    struct prefetcher prefetcher;
    struct tlb tlb;
    uint64_t *outer_prefetches; /* the line of each, by its number; NULL until the first */
};

/* Start with all zeros. */
void data_side_init(struct data_side *data, const struct cpu_parameters *cpu,
                    struct outer_caches *outer);
void data_side_free(struct data_side *data);

/* For a page that has no entry of its own in the first TLB. Returns the flags of that. */
unsigned data_side_miss_tlb(struct data_side *data, uint64_t page);

ALWAYS_INLINE unsigned data_side_translate(struct data_side *data, uint64_t page)
{
    return tlb_has(&data->tlb, page) ? 0 : data_side_miss_tlb(data, page);
}

ALWAYS_INLINE uint8_t outer_prefetch_number(uint64_t line)
{
    return (uint8_t)(scatter_twice(line) % (OUTER_PREFETCHES - 1) + 1);
}

void data_side_split(struct data_side *data, uint64_t instruction, uint64_t line,
                     struct access *access);

/* Returns the flags of a miss, or 0. */
ALWAYS_INLINE unsigned data_side_touch_line(struct data_side *data, uint64_t instruction,
                                            uint64_t line, uint16_t *place)
{
    uint16_t *guess = near_cache_guess(&data->l1, line);
    bool is_present = near_cache_touch_at(&data->l1, line, guess);
    *place = *guess;
    if (is_present || data->is_perfect)
        return 0;
    return outer_caches_fetch(data->outer, line, instruction & 1) |
           prefetcher_observe(&data->prefetcher, instruction, line, data->outer->page_line_bits);
}

/* Accesses the bytes from `start` up to `end`, and sets the line and the flags of `access`.
 * `instruction` is a number that tells the accessing instruction from others, odd for a store. */
ALWAYS_INLINE void data_side_touch(struct data_side *data, uint64_t instruction, uint64_t start,
                                   uint64_t end, struct access *access)
{
    uint64_t page = start >> PAGE_BITS, line = start >> data->line_bits;
    access->flags = (uint16_t)data_side_translate(data, page);
    access->flags |= data_side_touch_line(data, instruction, line, &access->line);
    if (unlikely(data->outer_prefetches) &&
        data->outer_prefetches[outer_prefetch_number(line)] == line)
        access->forward = outer_prefetch_number(line);
    if (unlikely((end - 1) >> data->line_bits != line))
        data_side_split(data, instruction, line + 1, access);
}

/* Does the same for most plain hits, which have no flags, and gives the line's place. Otherwise
 * changes nothing. */
ALWAYS_INLINE bool data_side_try(struct data_side *data, enum access_use use, uint64_t start,
                                 uint64_t end, size_t *place)
{
    uint64_t line = start >> data->line_bits;
    bool is_free = __builtin_constant_p(use) && use == USE_FREELY;
    *place = (is_free ? data->l1.guesses : data->quick[use])[line & data->l1.guess_mask];
    return likely((end - 1) >> data->line_bits == line) &&
           likely(tlb_has(&data->tlb, start >> PAGE_BITS)) &&
           near_cache_try(&data->l1, line, *place);
}

#endif
