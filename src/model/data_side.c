#include "model/data_side.h"

#include <math.h>

enum {
    TLB_WAYS = 8,
    PAIR_WAYS = 16,
};

void data_side_init(struct data_side *data, const struct cpu_parameters *cpu,
                    struct outer_caches *outer)
{
    data->line_bits = line_bits_of(cpu);
    data->outer = outer;
    data->is_perfect = cpu->perfect_data_cache;
    data->renaming_reach = (unsigned)fmin(cpu->store_buffer, cpu->renaming_reach);
    data->forgets_names = cpu->renames_memory;
    /* The sets widen to take the remainder, or 24 pairs would act as 16. */
    unsigned pairs = (unsigned)cpu->renaming_pairs;
    if (pairs)
        near_cache_init(&data->pairs, pairs,
                        pairs < PAIR_WAYS ? pairs : pairs / (pairs / PAIR_WAYS));
    data->blocked_forward = (uint8_t)cpu->store_forward_failure;
    near_cache_init(&data->l1, (unsigned)cpu->l1d_kib << 10 >> data->line_bits,
                    (unsigned)cpu->l1d_ways);
    data->tlb.entries = (unsigned)cpu->tlb_entries;
    near_cache_init(&data->second_tlb, (unsigned)cpu->second_tlb_entries, TLB_WAYS);
}

void data_side_free(struct data_side *data)
{
    near_cache_free(&data->l1);
    near_cache_free(&data->pairs);
    near_cache_free(&data->second_tlb);
}

OUT_OF_LINE unsigned data_side_miss(struct data_side *data, uint64_t instruction, uint64_t line)
{
    if (data->is_perfect)
        return LEVEL_L1;
    return outer_caches_fetch(data->outer, line, instruction & 1) |
           prefetcher_observe(&data->prefetcher, instruction, line, data->outer->page_line_bits);
}

OUT_OF_LINE unsigned data_side_miss_tlb(struct data_side *data, uint64_t page)
{
    if (data->is_perfect)
        return 0;
    unsigned place;
    return near_cache_touch(&data->second_tlb, page, &place) ? ACCESS_TLB_MISS : ACCESS_WALK;
}

OUT_OF_LINE struct access data_side_split(struct data_side *data, uint64_t instruction,
                                          uint64_t line, struct access first)
{
    first.flags |= ACCESS_SPLIT;
    unsigned place;
    if (near_cache_touch(&data->l1, line, &place))
        return first;
    unsigned miss = data_side_miss(data, instruction, line);
    if ((miss & ACCESS_LEVEL_MASK) > (first.flags & ACCESS_LEVEL_MASK)) {
        first.flags &= ~(ACCESS_LEVEL_MASK | ACCESS_STREAMED | ACCESS_STRIDED);
        first.flags |= miss;
        first.line = (uint16_t)place;
    }
    return first;
}
