#include "sim/model/data_side.h"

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

/* A split access waits for the farther of its lines. */
void data_side_split(struct data_side *data, uint64_t instruction, uint64_t line,
                     struct access *access)
{
    access->flags |= ACCESS_SPLIT;
    uint16_t place;
    unsigned miss = data_side_touch_line(data, instruction, line, &place);
    if ((miss & ACCESS_LEVEL_MASK) > (access->flags & ACCESS_LEVEL_MASK)) {
        access->flags &= ~(ACCESS_LEVEL_MASK | ACCESS_STREAMED | ACCESS_STRIDED);
        access->flags |= miss;
        access->line = place;
    }
}
