#include "model/lookup_code.h"

#include <glib.h>

enum {
    MOST_MISSES = 31
};

unsigned lookup_find_target(struct lookup *lookup, struct block *from)
{
    /* One round would send evenly spaced branches to a few sets of a small table. */
    uint64_t key = scatter(scatter(from->end) >> 32) >> 32;
    unsigned arrival = 0;
    if (!near_cache_touch_at(&lookup->near_targets, key, &from->near_place)) {
        bool is_far = lookup->has_far_targets &&
                      near_cache_touch_at(&lookup->far_targets, key, &from->far_place);
        arrival = is_far                       ? ARRIVAL_FAR_TARGET
                  : lookup->predicts_perfectly ? 0
                                               : ARRIVAL_UNKNOWN_TARGET;
        lookup->target_epoch++;
    }
    from->target_epoch = lookup->target_epoch;
    return arrival;
}

unsigned lookup_mispredict(struct lookup *lookup, bool charges)
{
    if (!charges || lookup->predicts_perfectly)
        return 0;
    struct block_notes *notes = lookup->previous->notes;
    notes->misses[notes->branch].mispredicts++;
    lookup->misses[notes->is_counted].mispredicts++;
    stores_note_mispredict(&lookup->stores);
    return ARRIVAL_MISPREDICTED;
}

unsigned lookup_miss_code(struct lookup *lookup, struct block *block, uint64_t line,
                          unsigned arrival, bool charges)
{
    if (lookup->fetches_perfectly)
        return arrival;
    unsigned level = outer_caches_fetch(&lookup->outer, line, false);
    if (charges) {
        struct miss_counts *thread = &lookup->misses[block->notes->is_counted];
        block->notes->misses->l1i++;
        thread->l1i++;
        block->notes->misses->llc += level == LEVEL_DRAM;
        thread->llc += level == LEVEL_DRAM;
    }

    uint64_t page = line >> lookup->outer.page_line_bits;
    if (!tlb_touch(&lookup->code_tlb, page)) {
        data_side_miss_tlb(&lookup->data, page);
        arrival |= ARRIVAL_TLB_MISS;
    }
    unsigned farthest = MAX(level, arrival >> ARRIVAL_LEVEL_SHIFT & ACCESS_LEVEL_MASK);
    unsigned misses = MIN(MOST_MISSES, (arrival >> ARRIVAL_MISSES_SHIFT) + 1);
    return (arrival & ((1U << ARRIVAL_LEVEL_SHIFT) - 1)) | ARRIVAL_DECODED |
           farthest << ARRIVAL_LEVEL_SHIFT | misses << ARRIVAL_MISSES_SHIFT;
}

/* A branch's target starts an entry. Other code first fills up the one before it. */
bool lookup_has_entries(struct lookup *lookup, const struct block *block, unsigned arrival)
{
    unsigned size = lookup->entry_uops;
    unsigned count = (block->decoded_uops + (arrival & ARRIVAL_TAKEN ? size - 1 : size / 2)) / size;
    bool has_all = true;
    for (unsigned entry = 0; entry < count; entry++)
        has_all &= near_cache_touch(&lookup->uop_cache,
                                    scatter(scatter(block->address + entry) >> 32) >> 32);
    return has_all;
}
