#include "model/predictor.h"

#include <glib.h>
#include <math.h>

enum {
    SHORTEST_HISTORY = 3,
    MOST_USEFUL = 3,
    MOST_CONFIDENT = 3,
    STRONGEST_TAKEN = 3,
    STRONGEST_UNTAKEN = -4,
};

/* Lengths in a geometric series, as in Seznec and Michaud's TAGE. */
static void lay_spans(struct span *spans, unsigned count, double shortest, double longest)
{
    for (unsigned table = 0; table < count; table++) {
        double length = shortest * pow(longest / shortest, (double)table / (count - 1));
        spans[table] = (struct span){(unsigned)lround(length), 1};
        for (unsigned i = 0; i < spans[table].length; i++)
            spans[table].power *= PATH_MULTIPLIER;
    }
}

void predictor_init(struct predictor *predictor, const struct cpu_parameters *cpu)
{
    lay_spans(predictor->direction_spans, DIRECTION_TABLES, SHORTEST_HISTORY,
              cpu->predictor_history);
    lay_spans(predictor->target_spans, TARGET_TABLES, SHORTEST_HISTORY,
              MAX(SHORTEST_HISTORY, cpu->predictor_history / 4));
    predictor->direction_entries = (uint64_t)cpu->predictor_entries;
    predictor->target_entries = predictor->direction_entries / 2;
    predictor->directions =
        g_new0(struct direction_entry, DIRECTION_TABLES * predictor->direction_entries);
    predictor->targets =
        g_new0(struct target_entry, (TARGET_TABLES + 1) * predictor->target_entries);
    predictor->return_capacity = (unsigned)cpu->return_stack;
}

void predictor_free(struct predictor *predictor)
{
    g_free(predictor->directions);
    g_free(predictor->targets);
}

ALWAYS_INLINE uint64_t hash_path(const struct predictor *predictor, const struct span *span,
                                 uint64_t branch)
{
    uint64_t now = predictor->path[predictor->taken % PATH_LENGTH];
    uint64_t then = predictor->path[(predictor->taken - span->length) % PATH_LENGTH];
    return scatter(now - then * span->power + branch);
}

ALWAYS_INLINE uint64_t index_of(uint64_t hash, uint64_t entries)
{
    return (hash >> 32) * entries >> 32;
}

ALWAYS_INLINE uint16_t tag_of(uint64_t hash)
{
    return (uint16_t)(hash >> 28);
}

static unsigned random_bit(struct predictor *predictor)
{
    predictor->random = predictor->random * PATH_MULTIPLIER + 1;
    return predictor->random >> 63;
}

static void allocate_direction(struct predictor *predictor, struct direction_entry **entries,
                               const uint16_t *tags, unsigned first, bool taken)
{
    /* Two branches that need the same entry would otherwise evict each other for ever. */
    if (first + 1 < DIRECTION_TABLES && random_bit(predictor) && random_bit(predictor))
        first++;
    for (unsigned table = first; table < DIRECTION_TABLES; table++) {
        if (!entries[table]->useful) {
            *entries[table] = (struct direction_entry){tags[table], taken ? 0 : -1, 0};
            return;
        }
        entries[table]->useful -= random_bit(predictor);
    }
}

ALWAYS_INLINE int step_within(int value, bool up, int least, int most)
{
    value += 2 * up - 1;
    return CLAMP(value, least, most);
}

TUNED_FOR_HOST bool predictor_direction(struct predictor *predictor, uint64_t branch, bool taken)
{
    uint8_t *base = predictor_base(predictor, branch);
    if (unlikely(!(*base & BASE_SEEN))) {
        *base = BASE_SEEN | taken * BASE_COUNTER;
        return !taken; /* nothing says yet that there is a branch here */
    }
    /* Below the tagged tables stands the base counter, in their form. */
    struct direction_entry fallback = {.counter = (int8_t)((*base & BASE_COUNTER) - 2)};
    struct direction_entry *candidates[DIRECTION_TABLES + 1] = {&fallback};
    struct direction_entry **entries = candidates + 1;
    uint16_t tags[DIRECTION_TABLES];
    unsigned hits = 1;
#pragma GCC unroll 8
    for (unsigned table = 0; table < DIRECTION_TABLES; table++) {
        uint64_t hash = hash_path(predictor, &predictor->direction_spans[table], branch);
        entries[table] = &predictor->directions[table * predictor->direction_entries +
                                                index_of(hash, predictor->direction_entries)];
        tags[table] = tag_of(hash);
        hits |= (unsigned)(entries[table]->tag == tags[table]) << (table + 1);
    }
    unsigned longest = 31 - __builtin_clz(hits);
    struct direction_entry *provider = candidates[longest];
    const struct direction_entry *second =
        candidates[31 - __builtin_clz((hits ^ 1U << longest) | 1)];

    /* Even a new entry is trusted. Published TAGE doubts it, and then beats Intel's cores on biased
     * random branches by a fifth. */
    bool own = provider->counter >= 0, alternative = second->counter >= 0;
    bool differ = own != alternative;
    provider->useful += differ & (own == taken) & (provider->useful < MOST_USEFUL);
    provider->counter =
        (int8_t)step_within(provider->counter, taken, STRONGEST_UNTAKEN, STRONGEST_TAKEN);
    *base = BASE_SEEN | BASE_HAS_MORE | step_within(*base & BASE_COUNTER, taken, 0, BASE_COUNTER);
    if (unlikely(own != taken)) {
        provider->useful -= differ && provider->useful;
        allocate_direction(predictor, entries, tags, longest, taken);
    }
    return own == taken;
}

OUT_OF_LINE bool predictor_target(struct predictor *predictor, uint64_t branch, uint64_t target)
{
    uint32_t actual = (uint32_t)(scatter(target) >> 32);
    uint64_t size = predictor->target_entries;
    struct target_entry *entries[TARGET_TABLES + 1];
    uint16_t tags[TARGET_TABLES + 1];
    entries[0] = &predictor->targets[index_of(scatter(branch), size)];
    unsigned longest = 0;
    for (unsigned table = 1; table <= TARGET_TABLES; table++) {
        uint64_t hash = hash_path(predictor, &predictor->target_spans[table - 1], branch);
        entries[table] = &predictor->targets[table * size + index_of(hash, size)];
        tags[table] = tag_of(hash);
        longest = entries[table]->tag == tags[table] ? table : longest;
    }
    struct target_entry *provider = entries[longest];
    if (provider->target == actual) {
        provider->confidence += provider->confidence < MOST_CONFIDENT;
        provider->useful = entries[0]->target != actual;
        return true;
    }
    bool is_first_sight = !provider->target;
    if (provider->confidence)
        provider->confidence--;
    else
        provider->target = actual;
    for (unsigned table = longest + 1; table <= TARGET_TABLES && !is_first_sight; table++) {
        if (!entries[table]->useful) {
            *entries[table] = (struct target_entry){.target = actual, .tag = tags[table]};
            break;
        }
        entries[table]->useful = (uint8_t)random_bit(predictor);
    }
    return false;
}
