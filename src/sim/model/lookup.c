#include "sim/model/lookup.h"

#include "base/sparse.h"
#include "sim/model/lookup_code.h"
#include "trace/format/trace.h"

#include <glib.h>
#include <string.h>

enum {
    UOPS_PER_LINE = 16, /* what a line of code takes of a micro-op cache */
    WAYS = 8,
    MAX_STATE_BYTES =
        sizeof(struct block_state) + (TRACE_MAX_INSTRUCTIONS + 2) * sizeof(struct load_history),
};

struct lookup *lookup_new(const struct cpu_parameters *cpu, struct event_writer *writer)
{
    /* The first block is reached from nowhere, by no branch. */
    static const struct block nowhere;
    struct lookup *lookup = g_new0(struct lookup, 1);
    lookup->writer = writer;
    lookup->previous = &nowhere;
    lookup->code_line = UINT64_MAX;
    lookup->l3_retention = cpu->l3_retention;
    lookup->predicts_perfectly = cpu->perfect_predictor;
    lookup->fetches_perfectly = cpu->perfect_instruction_cache;
    lookup->always_decoded = cpu->uop_cache > 0 ? 0 : FETCH_EVENT_DECODED;
    near_cache_init(&lookup->l1i, (unsigned)cpu->l1i_kib << 10 >> line_bits_of(cpu),
                    (unsigned)cpu->l1i_ways);
    lookup->entry_uops = lookup->always_decoded ? 0 : (unsigned)cpu->uop_cache_entry;
    if (lookup->entry_uops)
        near_cache_init(&lookup->uop_cache, (unsigned)cpu->uop_cache / lookup->entry_uops,
                        2 * WAYS);
    else
        near_cache_init(&lookup->uop_cache, (unsigned)cpu->uop_cache / UOPS_PER_LINE, WAYS / 2);

    lookup->code_tlb.entries = (unsigned)cpu->code_tlb_entries;
    lookup->fetch_epoch = lookup->target_epoch = 1;
    lookup->has_l2_btb = cpu->near_branch_targets < cpu->branch_targets;
    near_cache_init(&lookup->l1_btb, (unsigned)MIN(cpu->near_branch_targets, cpu->branch_targets),
                    WAYS);
    near_cache_init(&lookup->l2_btb, (unsigned)cpu->branch_targets, WAYS);
    outer_caches_init(&lookup->outer, cpu);
    data_side_init(&lookup->data, cpu, &lookup->outer);
    lookup->combining.capacity = (unsigned)cpu->write_combining_buffers;
    stores_init(&lookup->stores, cpu);
    predictor_init(&lookup->predictor, cpu);
    return lookup;
}

void lookup_free(struct lookup *lookup)
{
    near_cache_free(&lookup->l1i);
    near_cache_free(&lookup->uop_cache);
    near_cache_free(&lookup->l1_btb);
    near_cache_free(&lookup->l2_btb);
    outer_caches_free(&lookup->outer);
    data_side_free(&lookup->data);
    stores_free(&lookup->stores);
    predictor_free(&lookup->predictor);
    g_free(lookup->sharer);
    g_free(lookup->states);
    g_free(lookup);
}

const uint64_t *lookup_events(const struct lookup *lookup)
{
    return lookup->events[true];
}

/* The running block is `lookup->previous` in all that follows. */
ALWAYS_INLINE void count_misses(struct lookup *lookup, unsigned site, const struct access *access,
                                bool fills_l1)
{
    const struct block *block = lookup->previous;
    /* A damaged trace may name any site. */
    unsigned instruction = MIN(site >> 1, block->instruction_count - 1U);
    unsigned level = access->flags & ACCESS_LEVEL_MASK;
    if (level && fills_l1)
        lookup_count(lookup, instruction, EVENT_L1D_MISSES);
    if (level > LEVEL_L2)
        lookup_count(lookup, instruction, EVENT_L2_MISSES);
    if (access->flags & (ACCESS_TLB_MISS | ACCESS_WALK))
        lookup_count(lookup, instruction, EVENT_DTLB_MISSES);
    if (unlikely(level == LEVEL_DRAM))
        lookup_count(lookup, instruction, EVENT_LLC_MISSES);
}

ALWAYS_INLINE void touch(struct lookup *lookup, unsigned site, uint64_t start, uint64_t end,
                         struct access *access)
{
    data_side_touch(&lookup->data, lookup->previous->end * 2 + site, start, end, access);
    count_misses(lookup, site, access, true);
}

ALWAYS_INLINE void pair_up(struct lookup *lookup, const struct access_site *site, uint64_t start,
                           uint64_t end, struct access *access)
{
    if (site->site & 1) {
        if (unlikely((start | end) & lookup->stores.partial_mask))
            access->flags |= ACCESS_PARTIAL;
        if (unlikely((start ^ (end - 1)) & lookup->stores.boundary_mask))
            access->flags |= ACCESS_SPLIT;
        stores_note(&lookup->stores, site, start, end);
    } else {
        stores_find(&lookup->stores, site, start, end, access);
    }
}

TUNED_FOR_HOST OUT_OF_LINE static void look_up_slowly(struct lookup *lookup,
                                                      const struct access_site *site,
                                                      uint64_t start, uint64_t end,
                                                      struct access *access)
{
    *access = (struct access){.store = NO_STORE};
    unsigned number = site->site & SITE_NUMBER_MASK;
    data_side_touch(&lookup->data, lookup->previous->end * 2 + number, start, end, access);
    unsigned remote = unlikely(lookup->sharer) ? lookup_share(lookup, site, start, end, access) : 0;
    count_misses(lookup, number, access, true);
    access->flags |= remote;
    if (unlikely(access->flags & ACCESS_SPLIT) && site->is_locked)
        access->flags |= ACCESS_BUS_LOCK;
    pair_up(lookup, site, start, end, access);
}

/* Every call that this makes is its last act, so a plain hit keeps its values in registers. */
ALWAYS_INLINE void look_up_for(struct lookup *lookup, const struct access_site *site,
                               enum access_use use, uint64_t start, uint64_t end,
                               struct access *access)
{
    size_t place;
    if (unlikely(!data_side_try(&lookup->data, use, start, end, &place))) {
        look_up_slowly(lookup, site, start, end, access);
        return;
    }
    /* One write of the word, which the compiler would otherwise split by field. */
    union event plain = {.access = {.store = NO_STORE}}, line = {.access = {.line = 1}};
    plain.mark += place * line.mark;
    memcpy(access, &plain.mark, sizeof plain);
    pair_up(lookup, site, start, end, access);
}

ALWAYS_INLINE void look_up(struct lookup *lookup, const struct access_site *site, uint64_t start,
                           uint64_t end, struct access *access)
{
    look_up_for(lookup, site, site->use, start, end, access);
}

OUT_OF_LINE static void warm_slowly(struct lookup *lookup, unsigned site, uint64_t start,
                                    uint64_t end)
{
    struct access unused;
    data_side_touch(&lookup->data, lookup->previous->end * 2 + site, start, end, &unused);
}

static void follow_hint(struct lookup *lookup, const struct access_site *site, uint64_t start,
                        uint64_t end, struct access *access)
{
    uint64_t instruction = lookup->previous->end * 2 + (site->site & SITE_NUMBER_MASK);
    *access = (struct access){.store = NO_STORE};
    if (site->hint == HINT_NON_TEMPORAL)
        hints_stream(&lookup->data, &lookup->combining, instruction, start, end, access);
    else if (site->hint == HINT_WHOLE_LINE)
        hints_overwrite(&lookup->data, instruction, start, end, access);
    else
        hints_prefetch(&lookup->data, instruction, site->hint, start, access);
    access->flags |= ACCESS_HINTED;
}

static void look_up_hinted(struct lookup *lookup, const struct access_site *site, uint64_t start,
                           uint64_t end, struct access *access)
{
    follow_hint(lookup, site, start, end, access);
    count_misses(lookup, site->site & SITE_NUMBER_MASK, access,
                 access->latency != HINTED_OUTER_PREFETCH);
    if (site->site & 1)
        stores_note(&lookup->stores, site, start, end);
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

/* As under an empty mask. A store still takes its number. */
static void look_up_nothing(struct lookup *lookup, const struct access_site *site,
                            struct access *access)
{
    *access = (struct access){.store = NO_STORE, .latency = site->latency};
    if (site->site & 1)
        stores_note(&lookup->stores, site, 0, 1);
    else if (site->is_hinted)
        *access = (struct access){.store = NO_STORE, .flags = ACCESS_HINTED};
}

/* For a site with flags. The trace has only the active elements of a gather or a mask. */
static const uint64_t *look_up_part(struct lookup *lookup, const struct access_site *site,
                                    const uint64_t *words, struct access *access)
{
    unsigned number = site->site & SITE_NUMBER_MASK;
    const uint64_t *rest = words;
    uint64_t start = trace_payload(*words), size = 0;
    while (trace_access_site(*rest) == number && !(size && site->site & SITE_ELEMENT))
        size += trace_access_size(*rest++);
    unsigned halves = site->site & SITE_BOTH_HALVES;
    uint64_t from = halves == SITE_HIGH_HALF ? WIDE_BYTES / 2 : 0;
    uint64_t to = halves == SITE_BOTH_HALVES
                      ? size
                      : MIN(size, halves == SITE_LOW_HALF ? WIDE_BYTES / 2 : WIDE_BYTES);
    struct access_site part = *site;
    part.pairing.never_forwards |= site->site & SITE_MASKED_STORE && size < site->widest;
    if (from < to && site->is_hinted)
        look_up_hinted(lookup, &part, start + from, start + to, access);
    else if (from < to)
        look_up(lookup, &part, start + from, start + to, access);
    else
        look_up_nothing(lookup, site, access);
    return halves == SITE_LOW_HALF ? words : rest;
}

/* For all but a site whose words come next and adjoin. Of several, as xsave has, it waits for the
 * slowest. */
OUT_OF_LINE static const uint64_t *look_up_unusual(struct lookup *lookup,
                                                   const struct access_site *site,
                                                   const uint64_t *words, struct access *result)
{
    words = pass_over(lookup, words, site->site & SITE_NUMBER_MASK);
    if (site->site & ~SITE_NUMBER_MASK)
        return look_up_part(lookup, site, words, result);
    if (trace_access_site(*words) != site->site) {
        look_up_nothing(lookup, site, result);
        return words;
    }
    if (trace_access_site(words[1]) != site->site) {
        uint64_t start = trace_payload(*words);
        look_up(lookup, site, start, start + MIN(trace_access_size(*words), site->widest), result);
        return words + 1;
    }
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
ALWAYS_INLINE const uint64_t *look_up_site(struct lookup *lookup, const struct access_site *site,
                                           const uint64_t *words, struct access *access,
                                           bool is_alone)
{
    uint64_t word = *words, size = trace_access_size(word);
    const uint64_t *rest = words + 1;
    if (unlikely(trace_access_site(word) != site->site))
        return look_up_unusual(lookup, site, words, access);
    if (unlikely(trace_access_site(*rest) == site->site)) {
        /* QEMU reports a wide access in pieces. */
        for (uint64_t piece = size; *rest == word + size && size < WIDE_BYTES; rest++)
            size += piece;
        if (unlikely(trace_access_site(*rest) == site->site))
            return look_up_unusual(lookup, site, words, access);
    }
    /* QEMU may load a whole vector for a narrower operand, as 7.2 does for a scalar FMA. */
    size = MIN(size, site->widest);
    look_up_for(lookup, site, is_alone ? USE_FREELY : site->use, trace_payload(word),
                trace_payload(word) + size, access);
    return rest;
}

ALWAYS_INLINE void make_room(struct event_writer *writer)
{
    if (unlikely(writer->next > writer->limit))
        writer->flush(writer);
}

const uint64_t *lookup_repeat(struct lookup *lookup, const uint64_t *words)
{
    const struct block *block = lookup->previous;
    const struct block *step = block->step;
    if (!step) /* a trace file may fork in the midst of the instruction */
        return words;
    struct rare_counters *rare = lookup->counters->rare;
    struct event_writer *writer = lookup->writer;
    unsigned last_site = step->sites[step->site_count - 1].site & 1;
    for (; !trace_is_block(*words); words++) {
        uint64_t address = trace_payload(*words), line = address >> lookup->data.line_bits;
        if ((trace_access_site(*words) & 1) != last_site) {
            lookup->string_source = address;
            continue;
        }
        if (block->repeat == REPEAT_BY_LINE && line == lookup->string_line)
            continue;
        lookup->string_line = line;
        rare->step_executions++;
        make_room(writer);
        union event *fetch = lookup->fetch = writer->next;
        writer->next += 1 + step->site_count;
        fetch->fetch_event = (uintptr_t)rare->step;
        for (unsigned i = 0; i < step->site_count; i++) {
            uint64_t start = i + 1U < step->site_count ? lookup->string_source : address;
            struct access *access = &fetch[1 + i].access;
            look_up(lookup, &step->sites[i], start, start + 1, access);
            access->flags &= ~ACCESS_PARTIAL; /* the byte stands for its line */
        }
    }
    return words;
}

/* For the accesses that remain after the block's sites have taken theirs. */
OUT_OF_LINE static const uint64_t *finish_block(struct lookup *lookup, const uint64_t *words)
{
    const struct block *step = lookup->previous->step;
    if (!step)
        return pass_over(lookup, words, UINT16_MAX);
    lookup->string_line = UINT64_MAX;
    return lookup_repeat(lookup, pass_over(lookup, words, step->sites[0].site));
}

OUT_OF_LINE static void grow_states(struct lookup *lookup, size_t offset)
{
    lookup->states =
        sparse_grow(lookup->states, &lookup->state_bytes, offset + MAX_STATE_BYTES + 1);
    lookup->state_limit = lookup->state_bytes - MAX_STATE_BYTES;
}

/* Resolves the running block's branch, and fetches the next. Returns the flags of that. */
ALWAYS_INLINE unsigned enter(struct lookup *lookup, struct block_counters *counters, bool charges)
{
    const struct block *block = counters->block;
    unsigned fetch_event = resolve_branch(lookup, block, charges);
    if (unlikely(block->state >= lookup->state_limit))
        grow_states(lookup, block->state);
    lookup->previous = block;
    lookup->counters = counters;
    lookup->state = (struct block_state *)(lookup->states + block->state);
    lookup->stores.histories = lookup->state->loads;
    return fetch(lookup, block, fetch_event, charges);
}

ALWAYS_INLINE const uint64_t *execute(struct lookup *lookup, struct block_counters *counters,
                                      const uint64_t *words, bool is_alone)
{
    make_room(lookup->writer);
    uint64_t fetch_event = enter(lookup, counters, true);
    const struct block *block = counters->block;
    union event *event = lookup->writer->next, *end = event + 1 + block->site_count;
    lookup->writer->next = end;
    if (!is_alone)
        lookup->fetch = event;
    (event++)->fetch_event = (uintptr_t)counters->core | fetch_event << FETCH_EVENT_SHIFT;
    for (const struct access_site *site = block->sites; event < end; site++, event++)
        words = look_up_site(lookup, site, words, &event->access, is_alone);
    return likely(trace_is_block(*words)) ? words : finish_block(lookup, words);
}

TUNED_FOR_HOST OUT_OF_LINE static const uint64_t *
execute_with_siblings(struct lookup *lookup, struct block_counters *counters, const uint64_t *words)
{
    return execute(lookup, counters, words, false);
}

TUNED_FOR_HOST const uint64_t *
lookup_execute(struct lookup *lookup, struct block_counters *counters, const uint64_t *words)
{
    if (unlikely(lookup->sharer))
        return execute_with_siblings(lookup, counters, words);
    return execute(lookup, counters, words, true);
}

ALWAYS_INLINE const uint64_t *warm_data(struct lookup *lookup, const uint64_t *words)
{
    for (; !trace_is_block(*words); words++) {
        uint64_t start = trace_payload(*words), end = start + trace_access_size(*words);
        size_t place;
        if (unlikely(!data_side_try(&lookup->data, USE_FREELY, start, end, &place)))
            warm_slowly(lookup, trace_access_site(*words), start, end);
    }
    return words;
}

OUT_OF_LINE static const uint64_t *warm_hinted(struct lookup *lookup, const uint64_t *words)
{
    const struct access_site *site = lookup->previous->sites;
    const struct access_site *last = site + lookup->previous->site_count - 1;
    for (; !trace_is_block(*words); words++) {
        unsigned number = trace_access_site(*words);
        uint64_t start = trace_payload(*words), end = start + trace_access_size(*words);
        while (site < last && (site->site & SITE_NUMBER_MASK) < number)
            site++;
        if (site->is_hinted && (site->site & SITE_NUMBER_MASK) == number)
            follow_hint(lookup, site, start, end, &(struct access){0});
        else
            warm_slowly(lookup, number, start, end);
    }
    return words;
}

TUNED_FOR_HOST const uint64_t *lookup_warm(struct lookup *lookup, struct block_counters *counters,
                                           const uint64_t *words)
{
    enter(lookup, counters, false);
    return unlikely(counters->block->has_hints) ? warm_hinted(lookup, words)
                                                : warm_data(lookup, words);
}

const uint64_t *lookup_warm_repeat(struct lookup *lookup, const uint64_t *words)
{
    return warm_data(lookup, words);
}

void lookup_warm_code(struct lookup *lookup, uint64_t address)
{
    if (!lookup->fetches_perfectly)
        outer_caches_fetch(&lookup->outer, address >> lookup->data.line_bits, false);
}
