#include "model/data_side.h"

enum {
    TLB_WAYS = 8
};

void data_side_init(struct data_side *data, const struct cpu_parameters *cpu,
                    struct outer_caches *outer)
{
    data->line_bits = line_bits_of(cpu);
    data->outer = outer;
    data->is_perfect = cpu->perfect_data_cache;
    near_cache_init(&data->l1, (unsigned)cpu->l1d_kib << 10 >> data->line_bits,
                    (unsigned)cpu->l1d_ways);
    data->tlb.entries = (unsigned)cpu->tlb_entries;
    near_cache_init(&data->second_tlb, (unsigned)cpu->second_tlb_entries, TLB_WAYS);
}

void data_side_free(struct data_side *data)
{
    near_cache_free(&data->l1);
    near_cache_free(&data->second_tlb);
}

unsigned data_side_miss_tlb(struct data_side *data, uint64_t page)
{
    if (data->is_perfect)
        return 0;
    return near_cache_touch(&data->second_tlb, page) ? ACCESS_TLB_MISS : ACCESS_WALK;
}

/* Returns the flags of a miss, or 0. */
ALWAYS_INLINE unsigned touch_line(struct data_side *data, uint64_t instruction, uint64_t line,
                                  uint16_t *place)
{
    uint16_t *guess = near_cache_guess(&data->l1, line);
    bool is_present = near_cache_touch_at(&data->l1, line, guess);
    *place = *guess;
    if (is_present || data->is_perfect)
        return 0;
    return outer_caches_fetch(data->outer, line, instruction & 1) |
           prefetcher_observe(&data->prefetcher, instruction, line, data->outer->page_line_bits);
}

/* A split access waits for the farther of its lines. */
OUT_OF_LINE static void split(struct data_side *data, uint64_t instruction, uint64_t line,
                              struct access *access)
{
    access->flags |= ACCESS_SPLIT;
    uint16_t place;
    unsigned miss = touch_line(data, instruction, line, &place);
    if ((miss & ACCESS_LEVEL_MASK) > (access->flags & ACCESS_LEVEL_MASK)) {
        access->flags &= ~(ACCESS_LEVEL_MASK | ACCESS_STREAMED | ACCESS_STRIDED);
        access->flags |= miss;
        access->line = place;
    }
}

void data_side_touch(struct data_side *data, uint64_t instruction, uint64_t start, uint64_t end,
                     struct access *access)
{
    uint64_t page = start >> PAGE_BITS, line = start >> data->line_bits;
    unsigned flags = tlb_touch(&data->tlb, page) ? 0 : data_side_miss_tlb(data, page);
    access->flags = (uint16_t)(flags | touch_line(data, instruction, line, &access->line));
    if (unlikely((end - 1) >> data->line_bits != line))
        split(data, instruction, line + 1, access);
}
