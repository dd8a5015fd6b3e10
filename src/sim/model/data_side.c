#include "sim/model/data_side.h"

#include "sim/model/kernel_visit.h"

#include <glib.h>

enum {
    TLB_WAYS = 8,
    ENTRY_BITS = 3, /* log2 of the bytes in a page table entry */
};

/* These set the numbers of huge pages, and of the hypervisor's entries, apart from small pages'. */
static const uint64_t HUGE_KEY = UINT64_C(1) << 56, HOST_KEY = UINT64_C(1) << 57;

void data_side_init(struct data_side *data, const struct cpu_parameters *cpu,
                    struct outer_caches *outer)
{
    data->line_bits = line_bits_of(cpu);
    data->outer = outer;
    data->is_perfect = cpu->perfect_data_cache;
    near_cache_init(&data->l1, (unsigned)cpu->l1d_kib << 10 >> data->line_bits,
                    (unsigned)cpu->l1d_ways);
    for (unsigned use = 0; use < USE_COUNT; use++)
        data->quick[use] = data->l1.guesses;
    data->tlb.entries = (unsigned)cpu->tlb_entries;
    near_cache_init(&data->second_tlb, (unsigned)cpu->second_tlb_entries, TLB_WAYS);
}

void data_side_free(struct data_side *data)
{
    near_cache_free(&data->l1);
    near_cache_free(&data->second_tlb);
    g_free(data->outer_prefetches);
}

static unsigned read_entries(struct data_side *data, uint64_t number)
{
    static const unsigned weights[] = {[LEVEL_L3] = ENTRY_IN_L3, [LEVEL_DRAM] = ENTRY_IN_DRAM};
    return weights[outer_caches_fetch_entries(data->outer, PAGE_TABLES | number)]
           << ACCESS_ENTRIES_SHIFT;
}

/* Only the last level's entries are too many for the walker's own caches. A hypervisor's go by the
 * guest's frames, so they share a line only within a huge page. */
static unsigned walk(struct data_side *data, uint64_t page, bool is_huge)
{
    unsigned line_order = data->line_bits - ENTRY_BITS;
    unsigned flags =
        is_huge ? ACCESS_HUGE_WALK + read_entries(data, HUGE_KEY | page >> HUGE_ORDER >> line_order)
                : ACCESS_WALK + read_entries(data, page >> line_order);
    if (data->outer->splinters)
        flags += read_entries(data, HOST_KEY | (is_huge ? HUGE_KEY | page >> line_order : page));
    return flags;
}

unsigned data_side_miss_tlb(struct data_side *data, uint64_t page)
{
    bool is_huge = page_map_is_huge(data->outer->pages, page);
    uint64_t key = is_huge && !data->outer->splinters ? HUGE_KEY | page >> HUGE_ORDER : page;
    if (tlb_touch(&data->tlb, key) || data->is_perfect)
        return 0;
    return near_cache_touch(&data->second_tlb, key) ? ACCESS_TLB_MISS : walk(data, page, is_huge);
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
