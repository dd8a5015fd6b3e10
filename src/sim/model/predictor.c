#include "sim/model/predictor.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum {
    SHORTEST_HISTORY = 3,
    MAX_USEFUL = 3,
    MAX_CONFIDENT = 3,
    WEAKLY_TAKEN = 4, /* and the bit of a counter that says taken */
};

/* Lengths in a geometric series, as in Seznec and Michaud's TAGE. */
static void lay_spans(struct span *spans, unsigned count, double shortest, double longest)
{
    for (unsigned table = 0; table < count; table++) {
        double length = shortest * pow(longest / shortest, (double)table / (count - 1));
        spans[table] = (struct span){-lround(length), scatter(-UINT64_C(1))};
        for (ptrdiff_t i = spans[table].start; i < 0; i++)
            spans[table].weight *= PATH_MULTIPLIER;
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
    for (unsigned table = 0; table < DIRECTION_TABLES; table++) {
        predictor->directions[table] = g_new(struct direction_entry, predictor->direction_entries);
        for (uint64_t i = 0; i < predictor->direction_entries; i++)
            predictor->directions[table][i] = (struct direction_entry){.counter = WEAKLY_TAKEN};
    }
    predictor->latest = &predictor->path[LONGEST_HISTORY];
    predictor->targets =
        g_new0(struct target_entry, (TARGET_TABLES + 1) * predictor->target_entries);
    predictor->return_capacity = (unsigned)cpu->return_stack;
}

void predictor_free(struct predictor *predictor)
{
    for (unsigned table = 0; table < DIRECTION_TABLES; table++)
        g_free(predictor->directions[table]);
    g_free(predictor->targets);
}

void predictor_rewind_path(struct predictor *predictor)
{
    memcpy(predictor->path, predictor->latest - LONGEST_HISTORY,
           (LONGEST_HISTORY + 1) * sizeof *predictor->path);
    predictor->latest = &predictor->path[LONGEST_HISTORY];
}

/* Scatters the branch plus the hash of the span. As that is linear, all tables share one term. */
ALWAYS_INLINE uint64_t hash_path(const struct predictor *predictor, const struct span *span,
                                 uint64_t branch)
{
    return scatter(*predictor->latest + branch) + predictor->latest[span->start] * span->weight;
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

ALWAYS_INLINE struct direction_entry *
direction_entry(const struct predictor *predictor, unsigned table, uint64_t branch, uint16_t *tag)
{
    uint64_t hash = hash_path(predictor, &predictor->direction_spans[table], branch);
    *tag = tag_of(hash);
    return &predictor->directions[table][index_of(hash, predictor->direction_entries)];
}

/* Takes an entry with a longer history than the one that was wrong. */
OUT_OF_LINE static void allocate_direction(struct predictor *predictor, uint64_t branch,
                                           const struct direction_entry *provider, bool taken)
{
    uint16_t tag;
    unsigned first = DIRECTION_TABLES;
    while (first && direction_entry(predictor, first - 1, branch, &tag) != provider)
        first--;
    /* Two branches that need the same entry would otherwise evict each other for ever. */
    if (first + 1 < DIRECTION_TABLES && random_bit(predictor) && random_bit(predictor))
        first++;
    for (unsigned table = first; table < DIRECTION_TABLES; table++) {
        struct direction_entry *entry = direction_entry(predictor, table, branch, &tag);
        if (!entry->useful) {
            *entry = (struct direction_entry){tag, WEAKLY_TAKEN - !taken, 0};
            return;
        }
        entry->useful -= random_bit(predictor);
    }
}

/* Which tables hit is hard to predict. The compiler chooses by conditional moves only if it is told
 * so, and cannot see that two choices share their condition. */
#define even_odds(condition) __builtin_expect_with_probability(condition, 1, 0.5)
#define KEEP_APART(value) __asm__("" : "+r"(value))

/* A saturating counter's next value, by its present one and the outcome. */
static const uint8_t next_counter[][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 4},
                                          {3, 5}, {4, 6}, {5, 7}, {6, 7}};
static const uint8_t next_base_counter[][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};

OUT_OF_LINE bool predictor_direction(struct predictor *predictor, uint8_t *base, uint64_t branch,
                                     bool taken)
{
    if (unlikely(!(*base & BASE_SEEN))) {
        *base = BASE_SEEN | taken * BASE_COUNTER;
        return !taken; /* nothing says yet that there is a branch here */
    }
    /* Below the tagged tables stands the base counter, in their form. */
    size_t leaning = *base & BASE_COUNTER;
    predictor->fallback.counter = (uint8_t)(2 * leaning);
    *base = BASE_SEEN | BASE_HAS_MORE | next_base_counter[leaning][taken];
    struct direction_entry *provider = &predictor->fallback, *second = provider;
#pragma GCC unroll 8
    for (unsigned table = 0; table < DIRECTION_TABLES; table++) {
        uint16_t tag;
        struct direction_entry *entry = direction_entry(predictor, table, branch, &tag);
        second = even_odds(entry->tag == tag) ? provider : second;
        KEEP_APART(tag);
        provider = even_odds(entry->tag == tag) ? entry : provider;
    }

    /* Even a new entry is trusted. Published TAGE doubts it, and then beats Intel's cores on biased
     * random branches by a fifth. */
    size_t counter = provider->counter;
    bool differ = (counter ^ second->counter) >= WEAKLY_TAKEN;
    provider->counter = next_counter[counter][taken];
    if (likely(counter / WEAKLY_TAKEN == taken)) {
        provider->useful += differ & (provider->useful < MAX_USEFUL);
        return true;
    }
    provider->useful -= differ && provider->useful;
    allocate_direction(predictor, branch, provider, taken);
    return false;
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
        provider->confidence += provider->confidence < MAX_CONFIDENT;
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
