/* Where a load or store finds its line: the TLBs and the caches. */
#ifndef TAKT_MODEL_DATA_SIDE_H
#define TAKT_MODEL_DATA_SIDE_H

#include "model/near_cache.h"
#include "model/outer_caches.h"
#include "model/prefetcher.h"
#include "model/tlb.h"

struct data_side {
    struct near_cache l1, second_tlb;
    unsigned line_bits;
    bool is_perfect; /* its misses count as hits */
    struct outer_caches *outer;
    struct prefetcher prefetcher;
    struct tlb tlb;
};

/* Start with all zeros. */
void data_side_init(struct data_side *data, const struct cpu_parameters *cpu,
                    struct outer_caches *outer);
void data_side_free(struct data_side *data);

unsigned data_side_miss_tlb(struct data_side *data, uint64_t page);

/* Accesses the bytes from `start` up to `end`, and sets the line and the flags of `access`.
 * `instruction` is a number that tells the accessing instruction from others, odd for a store. */
void data_side_touch(struct data_side *data, uint64_t instruction, uint64_t start, uint64_t end,
                     struct access *access);

/* Does the same for most plain hits, which have no flags. Otherwise changes nothing. */
ALWAYS_INLINE bool data_side_try(struct data_side *data, uint64_t start, uint64_t end,
                                 struct access *access)
{
    uint64_t line = start >> data->line_bits;
    uint16_t place = *near_cache_guess(&data->l1, line);
    if (unlikely((end - 1) >> data->line_bits != line) ||
        unlikely(!tlb_has(&data->tlb, start >> PAGE_BITS)) ||
        !near_cache_try(&data->l1, line, place))
        return false;
    access->line = place;
    return true;
}

#endif
