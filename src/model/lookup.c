#include "model/lookup.h"

#include "model/data_side.h"
#include "model/predictor.h"
#include "wire/trace.h"

#include <glib.h>
#include <string.h>

enum {
    UOPS_PER_LINE = 16, /* what a line of code takes of a micro-op cache */
    WAYS = 8,
    MOST_MISSES = 31,
    WIDEST_ACCESS = 64,
    EPOCH_BITS = 40,
};

struct lookup {
    struct event_writer *writer;
    struct block *previous;
    uint64_t code_line;
    uint64_t string_line, string_source;
    unsigned always_decoded; /* ARRIVAL_DECODED if there is no micro-op cache */
    unsigned entry_uops;     /* of that cache; 0 if it is counted by lines */
    struct near_cache l1i, uop_cache, near_targets, far_targets;
    bool has_far_targets;
    bool predicts_perfectly, fetches_perfectly; /* asked only after a miss */
    /* Each changes when its caches evict. A block that hit since then need not be looked up. */
    uint64_t fetch_epoch, target_epoch;
    struct tlb code_tlb;
    struct miss_counts misses[2]; /* outside the selection, and inside it */
    struct data_side data;
    struct stores stores;
    struct predictor predictor;
    struct outer_caches outer;
};

struct lookup *lookup_new(const struct cpu_parameters *cpu, struct event_writer *writer,
                          unsigned thread)
{
    /* The first block is reached from nowhere, by no branch. */
    static struct block nowhere;
    struct lookup *lookup = g_new0(struct lookup, 1);
    lookup->writer = writer;
    lookup->previous = &nowhere;
    lookup->code_line = UINT64_MAX;
    lookup->predicts_perfectly = cpu->perfect_predictor;
    lookup->fetches_perfectly = cpu->perfect_instruction_cache;
    lookup->always_decoded = cpu->uop_cache > 0 ? 0 : ARRIVAL_DECODED;
    near_cache_init(&lookup->l1i, (unsigned)cpu->l1i_kib << 10 >> line_bits_of(cpu),
                    (unsigned)cpu->l1i_ways);
    lookup->entry_uops = lookup->always_decoded ? 0 : (unsigned)cpu->uop_cache_entry;
    if (lookup->entry_uops)
        near_cache_init(&lookup->uop_cache, (unsigned)cpu->uop_cache / lookup->entry_uops,
                        2 * WAYS);
    else
        near_cache_init(&lookup->uop_cache, (unsigned)cpu->uop_cache / UOPS_PER_LINE, WAYS / 2);

    lookup->code_tlb.entries = (unsigned)cpu->code_tlb_entries;
    lookup->fetch_epoch = lookup->target_epoch = (thread + UINT64_C(1)) << EPOCH_BITS;
    lookup->has_far_targets = cpu->near_branch_targets < cpu->branch_targets;
    near_cache_init(&lookup->near_targets,
                    (unsigned)MIN(cpu->near_branch_targets, cpu->branch_targets), WAYS);
    near_cache_init(&lookup->far_targets, (unsigned)cpu->branch_targets, WAYS);
    outer_caches_init(&lookup->outer, cpu);
    data_side_init(&lookup->data, cpu, &lookup->outer);
    stores_init(&lookup->stores, cpu);
    predictor_init(&lookup->predictor, cpu);
    return lookup;
}

void lookup_free(struct lookup *lookup)
{
    near_cache_free(&lookup->l1i);
    near_cache_free(&lookup->uop_cache);
    near_cache_free(&lookup->near_targets);
    near_cache_free(&lookup->far_targets);
    outer_caches_free(&lookup->outer);
    data_side_free(&lookup->data);
    stores_free(&lookup->stores);
    predictor_free(&lookup->predictor);
    g_free(lookup);
}

void lookup_note_branch(struct lookup *lookup, uint64_t branch)
{
    predictor_follow(&lookup->predictor, branch, 0, true);
}

struct miss_counts lookup_misses(const struct lookup *lookup)
{
    return lookup->misses[true];
}

OUT_OF_LINE static unsigned find_target(struct lookup *lookup, struct block *from)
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

OUT_OF_LINE static unsigned mispredict(struct lookup *lookup, bool charges)
{
    if (!charges || lookup->predicts_perfectly)
        return 0;
    struct block_notes *notes = lookup->previous->notes;
    notes->misses[notes->branch].mispredicts++;
    lookup->misses[notes->is_counted].mispredicts++;
    stores_note_mispredict(&lookup->stores);
    return ARRIVAL_MISPREDICTED;
}

ALWAYS_INLINE uint8_t *base_of(struct lookup *lookup, const struct block *from)
{
    return &lookup->predictor.base[from->base_place];
}

ALWAYS_INLINE unsigned resolve_conditional(struct lookup *lookup, const struct block *from,
                                           bool taken, bool charges)
{
    uint8_t *base = base_of(lookup, from);
    if (base_is_steady(*base, taken))
        return taken * ARRIVAL_TAKEN;
    unsigned arrival = taken * (ARRIVAL_TAKEN | ARRIVAL_VARYING) |
                       (base_leans_to_taken(*base) != taken) * ARRIVAL_OVERRIDDEN;
    if (likely(predictor_direction(&lookup->predictor, base, from->end, taken)))
        return arrival;
    return (arrival & ~ARRIVAL_OVERRIDDEN) | mispredict(lookup, charges);
}

/* For jumps, calls and returns, which may also have a condition. */
ALWAYS_INLINE unsigned resolve_transfer(struct lookup *lookup, struct block *from, uint64_t target,
                                        bool charges)
{
    struct predictor *predictor = &lookup->predictor;
    uint64_t branch = from->end;
    bool taken = likely(!from->is_predicated) || target != branch, right = true;
    unsigned arrival = taken * ARRIVAL_TAKEN;
    if (taken && from->flow >= FLOW_INDIRECT_JUMP) {
        right = from->flow == FLOW_RETURN ? predictor_return(predictor, branch, target)
                                          : predictor_target(predictor, branch, target);
        unsigned change = from->flow == FLOW_RETURN ? ARRIVAL_VARYING : ARRIVAL_OVERRIDDEN;
        arrival |= ARRIVAL_INDIRECT | (from->last_target != (uint32_t)target) * change;
        from->last_target = (uint32_t)target;
    }
    if (unlikely(from->is_predicated))
        right &= predictor_direction(predictor, base_of(lookup, from), branch, taken);
    if (taken && flow_is_call(from->flow))
        predictor_call(predictor, branch);
    return likely(right) ? arrival : arrival | mispredict(lookup, charges);
}

/* Resolves the branch that ended the previous block, now that its target is known. */
ALWAYS_INLINE unsigned arrive(struct lookup *lookup, const struct block *block, bool charges)
{
    struct block *from = lookup->previous;
    unsigned arrival;
    if (likely(from->flow == FLOW_CONDITIONAL))
        arrival = resolve_conditional(lookup, from, block->address != from->end, charges);
    else if (from->flow != FLOW_NEXT)
        arrival = resolve_transfer(lookup, from, block->address, charges);
    else
        return 0;
    bool taken = arrival & ARRIVAL_TAKEN;
    predictor_follow(&lookup->predictor, from->end, block->address, taken);
    if (from->target_epoch != lookup->target_epoch && taken)
        arrival |= find_target(lookup, from);
    return arrival;
}

OUT_OF_LINE static unsigned miss_code(struct lookup *lookup, struct block *block, uint64_t line,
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
static bool has_entries(struct lookup *lookup, const struct block *block, unsigned arrival)
{
    unsigned size = lookup->entry_uops;
    unsigned count = (block->decoded_uops + (arrival & ARRIVAL_TAKEN ? size - 1 : size / 2)) / size;
    bool has_all = true;
    for (unsigned entry = 0; entry < count; entry++)
        has_all &= near_cache_touch(&lookup->uop_cache,
                                    scatter(scatter(block->address + entry) >> 32) >> 32);
    return has_all;
}

ALWAYS_INLINE unsigned fetch(struct lookup *lookup, struct block *block, unsigned arrival,
                             bool charges)
{
    if (likely(block->fetch_epoch == lookup->fetch_epoch))
        return arrival | lookup->always_decoded;
    uint64_t line = block->address >> lookup->data.line_bits;
    uint64_t last = (block->end - 1) >> lookup->data.line_bits;
    /* The line that was looked up last is still the most recent. */
    for (line += line == lookup->code_line; line <= last; line++) {
        if (unlikely(!near_cache_touch(&lookup->l1i, line)))
            arrival = miss_code(lookup, block, line, arrival, charges);
        if (!lookup->always_decoded && !lookup->entry_uops &&
            !near_cache_touch(&lookup->uop_cache, line))
            arrival |= ARRIVAL_DECODED;
    }
    lookup->code_line = last;
    if (lookup->entry_uops && !has_entries(lookup, block, arrival))
        arrival |= ARRIVAL_DECODED;
    block->fetch_epoch = lookup->fetch_epoch;
    lookup->fetch_epoch += (arrival & ARRIVAL_DECODED) != 0;
    return arrival | lookup->always_decoded;
}

/* The running block is `lookup->previous` in all that follows. */
ALWAYS_INLINE void touch(struct lookup *lookup, unsigned site, uint64_t start, uint64_t end,
                         struct access *access)
{
    struct block *block = lookup->previous;
    data_side_touch(&lookup->data, block->end * 2 + site, start, end, access);
    unsigned level = access->flags & ACCESS_LEVEL_MASK;
    if (level) {
        /* A damaged trace may name any site. */
        struct miss_counts *own =
            &block->notes->misses[MIN(site >> 1, block->notes->instruction_count - 1U)];
        struct miss_counts *thread = &lookup->misses[block->notes->is_counted];
        own->l1d++;
        thread->l1d++;
        if (unlikely(level == LEVEL_DRAM)) {
            own->llc++;
            thread->llc++;
        }
    }
}

ALWAYS_INLINE void pair_up(struct lookup *lookup, struct access_site *site, uint64_t start,
                           uint64_t end, struct access *access)
{
    if (site->site & 1)
        stores_note(&lookup->stores, site, start, end);
    else
        stores_find(&lookup->stores, site, start, end, access);
}

TUNED_FOR_HOST OUT_OF_LINE static void look_up_slowly(struct lookup *lookup,
                                                      struct access_site *site, uint64_t start,
                                                      uint64_t end, struct access *access)
{
    *access = (struct access){.store = NO_STORE};
    touch(lookup, site->site, start, end, access);
    pair_up(lookup, site, start, end, access);
}

/* Every call that this makes is its last act, so a plain hit keeps its values in registers. */
ALWAYS_INLINE void look_up(struct lookup *lookup, struct access_site *site, uint64_t start,
                           uint64_t end, struct access *access)
{
    size_t place;
    if (unlikely(!data_side_try(&lookup->data, start, end, &place))) {
        look_up_slowly(lookup, site, start, end, access);
        return;
    }
    /* One write of the word, which the compiler would otherwise split by field. */
    union event plain = {.access = {.store = NO_STORE}}, line = {.access = {.line = 1}};
    plain.mark += place * line.mark;
    memcpy(access, &plain.mark, sizeof plain);
    pair_up(lookup, site, start, end, access);
}

/* Warms the caches with accesses before `site`, which no micro-op stands for. */
OUT_OF_LINE static const uint64_t *pass_over(struct lookup *lookup, const uint64_t *words,
                                             unsigned site)
{
    for (; !trace_is_block(*words) && trace_access_site(*words) < site; words++) {
        struct access unused;
        uint64_t address = trace_payload(*words);
        touch(lookup, trace_access_site(*words), address, address + 1, &unused);
    }
    return words;
}

/* For a site with no access, as under a false mask, or with several that do not adjoin, as in a
 * gather, which waits for the slowest. */
OUT_OF_LINE static const uint64_t *look_up_scattered(struct lookup *lookup,
                                                     struct access_site *site,
                                                     const uint64_t *words, struct access *result)
{
    words = pass_over(lookup, words, site->site);
    *result = (struct access){.store = NO_STORE, .latency = site->latency};
    uint64_t address = 0;
    for (; trace_access_site(*words) == site->site; words++) {
        struct access access;
        address = trace_payload(*words);
        touch(lookup, site->site, address, address + 1, &access);
        if ((access.flags & ACCESS_LEVEL_MASK) >= (result->flags & ACCESS_LEVEL_MASK)) {
            result->flags = access.flags;
            result->line = access.line;
        }
    }
    if (site->site & 1)
        stores_note(&lookup->stores, site, address, address + 1);
    return words;
}

/* Returns the words that follow the site's. */
ALWAYS_INLINE const uint64_t *look_up_site(struct lookup *lookup, struct access_site *site,
                                           const uint64_t *words, struct access *access)
{
    uint64_t word = *words, size = trace_access_size(word);
    const uint64_t *rest = words + 1;
    if (unlikely(trace_access_site(word) != site->site))
        return look_up_scattered(lookup, site, words, access);
    if (unlikely(trace_access_site(*rest) == site->site)) {
        /* QEMU reports a wide access in pieces. */
        for (uint64_t piece = size; *rest == word + size && size < WIDEST_ACCESS; rest++)
            size += piece;
        if (unlikely(trace_access_site(*rest) == site->site))
            return look_up_scattered(lookup, site, words, access);
    }
    look_up(lookup, site, trace_payload(word), trace_payload(word) + size, access);
    return rest;
}

ALWAYS_INLINE void make_room(struct event_writer *writer)
{
    if (unlikely(writer->next > writer->limit))
        writer->flush(writer);
}

const uint64_t *lookup_repeat(struct lookup *lookup, const uint64_t *words)
{
    struct block *block = lookup->previous;
    struct block *step = block->notes->step;
    struct event_writer *writer = lookup->writer;
    unsigned last_site = step->sites[step->site_count - 1].site & 1;
    for (; !trace_is_block(*words); words++) {
        uint64_t address = trace_payload(*words), line = address >> lookup->data.line_bits;
        if ((trace_access_site(*words) & 1) != last_site) {
            lookup->string_source = address;
            continue;
        }
        if (block->notes->repeat == REPEAT_BY_LINE && line == lookup->string_line)
            continue;
        lookup->string_line = line;
        block->notes->step_executions++;
        make_room(writer);
        (writer->next++)->arrival = (uintptr_t)step->core;
        for (unsigned i = 0; i < step->site_count; i++) {
            uint64_t start = i + 1U < step->site_count ? lookup->string_source : address;
            look_up(lookup, &step->sites[i], start, start + 1, &(writer->next++)->access);
        }
    }
    return words;
}

/* For the accesses that remain after the block's sites have taken theirs. */
OUT_OF_LINE static const uint64_t *finish_block(struct lookup *lookup, const uint64_t *words)
{
    const struct block *step = lookup->previous->notes->step;
    if (!step)
        return pass_over(lookup, words, UINT16_MAX);
    lookup->string_line = UINT64_MAX;
    return lookup_repeat(lookup, pass_over(lookup, words, step->sites[0].site));
}

TUNED_FOR_HOST const uint64_t *lookup_execute(struct lookup *lookup, struct block *block,
                                              const uint64_t *words)
{
    make_room(lookup->writer);
    uint64_t arrival = fetch(lookup, block, arrive(lookup, block, true), true);
    lookup->previous = block;
    union event *event = lookup->writer->next, *end = event + 1 + block->site_count;
    lookup->writer->next = end;
    (event++)->arrival = (uintptr_t)block->core | arrival << ARRIVAL_SHIFT;
    for (struct access_site *site = block->sites; event < end; site++, event++)
        words = look_up_site(lookup, site, words, &event->access);
    return likely(trace_is_block(*words)) ? words : finish_block(lookup, words);
}

OUT_OF_LINE static void warm_slowly(struct lookup *lookup, unsigned site, uint64_t start,
                                    uint64_t end)
{
    struct access unused;
    data_side_touch(&lookup->data, lookup->previous->end * 2 + site, start, end, &unused);
}

ALWAYS_INLINE const uint64_t *warm_data(struct lookup *lookup, const uint64_t *words)
{
    for (; !trace_is_block(*words); words++) {
        uint64_t start = trace_payload(*words), end = start + trace_access_size(*words);
        size_t place;
        if (unlikely(!data_side_try(&lookup->data, start, end, &place)))
            warm_slowly(lookup, trace_access_site(*words), start, end);
    }
    return words;
}

TUNED_FOR_HOST const uint64_t *lookup_warm(struct lookup *lookup, struct block *block,
                                           const uint64_t *words)
{
    fetch(lookup, block, arrive(lookup, block, false), false);
    lookup->previous = block;
    return warm_data(lookup, words);
}

const uint64_t *lookup_warm_repeat(struct lookup *lookup, const uint64_t *words)
{
    return warm_data(lookup, words);
}
