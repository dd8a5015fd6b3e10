/* Each tuned structure of the lookup half, against a plain one. */
#include "sim/model/data_side.h"
#include "sim/model/predictor.h"
#include "sim/model/stores.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    STEPS = 20000,
    MAX_WAYS = 32,
    MAX_SETS = 512,
    LINES_PER_PAGE = 64,
};

/* Each set's keys, plus one, the most recent first. */
struct plain_cache {
    unsigned sets, ways;
    uint64_t keys[MAX_SETS][MAX_WAYS];
};

static struct plain_cache *plain_new(unsigned entries, unsigned ways)
{
    struct plain_cache *cache = g_new0(struct plain_cache, 1);
    cache->sets = entries / ways;
    cache->ways = ways;
    assert_in_range(cache->sets, 1, MAX_SETS);
    return cache;
}

static bool plain_touch(struct plain_cache *cache, uint32_t index, uint64_t key)
{
    uint64_t *set = cache->keys[index % cache->sets];
    unsigned way = 0;
    while (way + 1 < cache->ways && set[way] != key + 1)
        way++;
    bool is_present = set[way] == key + 1;
    memmove(set + 1, set, way * sizeof *set);
    set[0] = key + 1;
    return is_present;
}

static unsigned below(GRand *random, unsigned limit)
{
    return (unsigned)g_rand_int_range(random, 0, (int)limit);
}

static void a_near_cache_is_lru_whatever_the_guess(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned ways = 1; ways <= MAX_WAYS; ways++) {
        unsigned entries = ways * (1 + below(random, 8)) + below(random, ways), hits = 0;
        g_autofree struct plain_cache *plain = plain_new(entries, ways);
        g_autofree uint16_t *places = g_new0(uint16_t, 2 * (size_t)entries);
        struct near_cache cache;
        near_cache_init(&cache, entries, ways);
        for (int step = 0; step < STEPS; step++) {
            unsigned key = below(random, 2 * entries);
            uint16_t any = (uint16_t)below(random, entries);
            uint16_t *guess = step % 2 ? near_cache_guess(&cache, key) : &any;
            bool is_present = near_cache_touch_at(&cache, key, guess);
            assert_int_equal(is_present, plain_touch(plain, key, key));
            if (is_present)
                assert_int_equal(*guess, places[key]);
            places[key] = *guess;
            hits += is_present;
        }
        assert_in_range(hits, STEPS / 8, STEPS * 7 / 8);
        near_cache_free(&cache);
    }
}

static enum level plain_fetch(struct plain_cache *l2, struct plain_cache *l3, bool *seen,
                              uint64_t line, bool is_store)
{
    uint64_t page = line / LINES_PER_PAGE, frame = scatter(page);
    uint32_t first = (uint32_t)(scatter(frame ^ frame >> 32) >> 32) * LINES_PER_PAGE;
    if (plain_touch(l2, first + line % LINES_PER_PAGE, line))
        return LEVEL_L2;
    if (plain_touch(l3, first + line % LINES_PER_PAGE, line))
        return LEVEL_L3;
    if (seen[page])
        return LEVEL_DRAM;
    seen[page] = true;
    for (unsigned i = 0; i < LINES_PER_PAGE; i++) {
        plain_touch(l3, first + i, page * LINES_PER_PAGE + i);
        if (is_store)
            plain_touch(l2, first + i, page * LINES_PER_PAGE + i);
    }
    return is_store ? LEVEL_L2 : LEVEL_L3;
}

static void the_outer_caches_are_lru(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (unsigned ways = 1; ways <= MAX_WAYS; ways++) {
        struct cpu_parameters cpu = {.line_bytes = 64,
                                     .l2_kib = 8,
                                     .l2_ways = ways,
                                     .l3_kib = 32,
                                     .l3_ways = MAX_WAYS + 1 - ways};
        g_autofree struct plain_cache *l2 = plain_new(128, ways);
        g_autofree struct plain_cache *l3 = plain_new(512, MAX_WAYS + 1 - ways);
        bool seen[12] = {0};
        unsigned served[LEVEL_COUNT] = {0};
        struct outer_caches caches;
        outer_caches_init(&caches, &cpu);
        for (int step = 0; step < STEPS; step++) {
            uint64_t line = below(random, G_N_ELEMENTS(seen) * LINES_PER_PAGE);
            enum level level = outer_caches_fetch(&caches, line, step % 2);
            assert_int_equal(level, plain_fetch(l2, l3, seen, line, step % 2));
            served[level]++;
        }
        assert_true(served[LEVEL_L2] && served[LEVEL_L3] && served[LEVEL_DRAM]);
        outer_caches_free(&caches);
    }
}

/* So few neighbouring pages do not clash in the TLB's index. */
static void the_data_side_is_a_tlb_in_turn_and_an_lru_cache(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    uint64_t pages[6] = {0};
    struct cpu_parameters cpu = {.line_bytes = 64,
                                 .l1d_kib = 18,
                                 .l1d_ways = 12,
                                 .l2_kib = 64,
                                 .l2_ways = 8,
                                 .l3_ways = 1,
                                 .tlb_entries = G_N_ELEMENTS(pages),
                                 .second_tlb_entries = 64};
    g_autofree struct plain_cache *l1 = plain_new(288, 12);
    g_autofree struct data_side *data = g_new0(struct data_side, 1);
    struct outer_caches outer;
    outer_caches_init(&outer, &cpu);
    data_side_init(data, &cpu, &outer);
    unsigned tlb_misses = 0, shortcuts = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t start = 4096 + below(random, 8 * 4096), end = start + (1U << below(random, 6));
        struct access access = {0};
        size_t place;
        if (data_side_try(data, USE_LOAD, start, end, &place))
            shortcuts++;
        else
            data_side_touch(data, 0, start, end, &access);

        bool has_page = false;
        for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
            has_page |= pages[i] == start / 4096;
        if (!has_page)
            pages[tlb_misses++ % G_N_ELEMENTS(pages)] = start / 4096;
        bool has_lines = true;
        for (uint64_t line = start / 64; line * 64 < end; line++)
            has_lines &= plain_touch(l1, (uint32_t)line, line);
        assert_int_equal(!(access.flags & (ACCESS_TLB_MISS | ACCESS_WALK)), has_page);
        assert_int_equal(!(access.flags & ACCESS_LEVEL_MASK), has_lines);
        assert_int_equal(!(access.flags & ACCESS_SPLIT), start / 64 == (end - 1) / 64);
    }
    assert_in_range(shortcuts, STEPS / 8, STEPS * 7 / 8);
    data_side_free(data);
    outer_caches_free(&outer);
}

/* Exact for aligned accesses of one or two granules, with no store too old to be known. */
static void a_load_is_forwarded_if_one_store_wrote_all_of_it(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 100; round++) {
        g_autofree struct stores *stores = g_new0(struct stores, 1);
        stores_init(stores, &(struct cpu_parameters){0});
        struct load_history history = {0};
        stores->histories = &history;
        int writers[64], count = 0;
        memset(writers, -1, sizeof writers);
        while (count < STORE_HISTORY - 1) {
            unsigned extra = below(random, 2), first = below(random, 64 - extra);
            uint64_t start = 4096 + (uint64_t)first * GRANULE_BYTES;
            uint64_t end = start + (uint64_t)(1 + extra) * GRANULE_BYTES;
            struct access_site site = {0};
            if (g_rand_boolean(random)) {
                stores_note(stores, &site, start, end);
                writers[first] = writers[first + extra] = count++;
                continue;
            }
            struct access access = {.store = NO_STORE};
            stores_find(stores, &site, start, end, &access);
            int newest = MAX(writers[first], writers[first + extra]);
            assert_int_equal(access.store, newest < 0 ? NO_STORE : newest);
            assert_int_equal(!(access.flags & ACCESS_BLOCKED),
                             writers[first] == writers[first + extra]);
        }
        stores_free(stores);
    }
}

/* The loop's exit shows only in a long history, which must survive each rewinding of the path. */
static void a_long_loop_is_learnt_for_good(void **state)
{
    (void)state;
    const uint64_t top = 0x1000, branch = 0x1040, jump = 0x1050;
    g_autofree struct predictor *predictor = g_new0(struct predictor, 1);
    predictor_init(predictor, &(struct cpu_parameters){.predictor_entries = 4096,
                                                       .predictor_history = LONGEST_HISTORY});
    uint8_t *base = &predictor->base[predictor_base_place(branch)];
    unsigned mispredicts[2] = {0};
    for (int round = 0; round < 200; round++) {
        for (int left = 200; left >= 0; left--) {
            mispredicts[round >= 100] += !predictor_direction(predictor, base, branch, left);
            predictor_follow(predictor, branch, left ? top : branch, left);
        }
        predictor_follow(predictor, jump, top, true);
    }
    assert_int_not_equal(mispredicts[0], 0);
    assert_int_equal(mispredicts[1], 0);
    predictor_free(predictor);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_near_cache_is_lru_whatever_the_guess),
        cmocka_unit_test(the_outer_caches_are_lru),
        cmocka_unit_test(the_data_side_is_a_tlb_in_turn_and_an_lru_cache),
        cmocka_unit_test(a_load_is_forwarded_if_one_store_wrote_all_of_it),
        cmocka_unit_test(a_long_loop_is_learnt_for_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
