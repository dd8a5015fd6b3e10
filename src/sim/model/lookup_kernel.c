/* The kernel's way through the lookup half. It writes no events, as its time is priced apart. */
#include "sim/model/lookup_state.h"

#include <glib.h>

enum {
    /* Of a longer range only the end is simulated; the rest comes from memory. */
    MAX_SIMULATED_BYTES = 1 << 28,
    /* Functions and objects lie apart, so a page gives the kernel only a few lines. */
    LINES_PER_PAGE = 8,
};

struct line_range {
    uint64_t first, end;
};

static struct line_range lines_of(const struct lookup *lookup, struct byte_range range)
{
    unsigned bits = lookup->data.line_bits;
    uint64_t first = range.start >> bits;
    return (struct line_range){first,
                               range.bytes ? ((range.start + range.bytes - 1) >> bits) + 1 : first};
}

static void run_code(struct lookup *lookup, struct byte_range code, uint64_t *misses)
{
    struct line_range lines = lines_of(lookup, code);
    for (uint64_t line = lines.first; line < lines.end; line++) {
        if (!near_cache_touch(&lookup->l1i, line)) {
            misses[outer_caches_fetch(&lookup->outer, line, false)]++;
            lookup->fetch_epoch++;
        }
        if (!lookup->always_decoded && !near_cache_touch(&lookup->uop_cache, line))
            lookup->fetch_epoch++;
        /* Each line is taken to hold one taken branch. */
        uint64_t branch = scatter_twice(line);
        if (!near_cache_touch(&lookup->l1_btb, branch)) {
            if (lookup->has_l2_btb)
                near_cache_touch(&lookup->l2_btb, branch);
            lookup->target_epoch++;
        }
    }
}

static void use_data(struct lookup *lookup, struct byte_range data, struct kernel_misses *misses)
{
    struct line_range lines = lines_of(lookup, data);
    for (uint64_t line = lines.first; line < lines.end; line++) {
        if (line % LINES_PER_PAGE == 0 && !tlb_touch(&lookup->data.tlb, line))
            misses->walks += !near_cache_touch(&lookup->data.second_tlb, line);
        if (!near_cache_touch(&lookup->data.l1, line))
            misses->own[outer_caches_fetch(&lookup->outer, line, false)]++;
    }
}

static void copy_line(struct lookup *lookup, uint64_t line, bool is_store, uint64_t *misses)
{
    if (!near_cache_touch(&lookup->data.l1, line))
        misses[outer_caches_fetch(&lookup->outer, line, is_store)]++;
}

static void copy(struct lookup *lookup, const struct kernel_visit *visit, uint64_t *misses)
{
    struct line_range from = lines_of(lookup, visit->source), to = lines_of(lookup, visit->target);
    uint64_t sources = from.end - from.first, targets = to.end - to.first;
    uint64_t count = MAX(sources, targets), ignored[LEVEL_COUNT] = {0};
    uint64_t skipped = excess(count, MAX_SIMULATED_BYTES >> lookup->data.line_bits);
    uint64_t *target_misses = visit->is_target_new ? ignored : misses;
    misses[LEVEL_DRAM] += MIN(skipped, sources);
    target_misses[LEVEL_DRAM] += MIN(skipped, targets);
    for (uint64_t i = skipped; i < count; i++) {
        if (i < sources)
            copy_line(lookup, from.first + i, false, misses);
        if (i < targets)
            copy_line(lookup, to.first + i, true, target_misses);
    }
}

static void clear_pages(struct lookup *lookup, struct byte_range range)
{
    uint64_t end = (range.start + range.bytes) >> PAGE_BITS;
    for (uint64_t page = end - (MIN(range.bytes, MAX_SIMULATED_BYTES) >> PAGE_BITS); page < end;
         page++)
        outer_caches_fill_page(&lookup->outer, page);
}

struct kernel_misses lookup_visit_kernel(struct lookup *lookup, const struct kernel_visit *visit)
{
    struct kernel_misses misses = {0};
    outer_caches_map(&lookup->outer, visit->pages);
    if (visit->starts_cold)
        lookup->outer.cold_share = 1 - lookup->l3_retention;
    for (size_t i = 0; i < G_N_ELEMENTS(visit->code) && !lookup->fetches_perfectly; i++)
        run_code(lookup, visit->code[i], misses.own);
    lookup->code_line = UINT64_MAX;
    predictor_nest(&lookup->predictor, visit->depth);
    if (lookup->data.is_perfect)
        return misses;
    for (size_t i = 0; i < G_N_ELEMENTS(visit->data); i++)
        use_data(lookup, visit->data[i], &misses);
    copy(lookup, visit, misses.copied);
    clear_pages(lookup, visit->cleared);
    if (visit->flushes_tlb) {
        tlb_flush(&lookup->data.tlb);
        tlb_flush(&lookup->code_tlb);
        near_cache_flush(&lookup->data.second_tlb);
    }
    return misses;
}
