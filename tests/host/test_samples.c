#include "host/measure/quiet.h"
#include "host/measure/samples.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum {
    COUNT = 400
};

static const float QUIET = 0.17F, BUSY = 0.33F;
static const struct sample_rules rules = {.quiet_limit = 0.18, .min_quiet = 16, .tolerance = 0.01};

static void finds_the_truth_among_mostly_disturbed_samples(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < 50; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct sample samples[COUNT];
        for (int i = 0; i < COUNT; i++)
            samples[i] = i % 10
                             ? (struct sample){g_rand_double_range(random, 120, 200), 1, BUSY}
                             : (struct sample){g_rand_double_range(random, 100, 100.2), 1, QUIET};
        samples[0].cycles = 80; /* its clock was read too slow */
        struct measurement result = samples_summarise(samples, COUNT, rules);
        assert_int_equal(result.doubt, INSTABILITY_NONE);
        assert_int_equal(result.quiet_samples, COUNT / 10);
        assert_float_equal(result.cycles, 100.1, 0.1);
        assert_true(result.low > 99 && result.low <= 100 && result.high >= result.cycles);
    }
}

static enum instability doubt_of(size_t count, float step, float cycles_per_nop)
{
    struct sample samples[COUNT];
    for (size_t i = 0; i < count; i++)
        samples[i] = (struct sample){100 + step * (float)i, 1, cycles_per_nop};
    return samples_summarise(samples, count, rules).doubt;
}

static void says_why_a_result_is_not_stable(void **state)
{
    (void)state;
    assert_int_equal(doubt_of(COUNT, 0, QUIET), INSTABILITY_NONE);
    assert_int_equal(doubt_of(1, 0, QUIET), INSTABILITY_TOO_FEW);
    assert_int_equal(doubt_of(COUNT, 0, BUSY), INSTABILITY_SHARED);
    assert_int_equal(doubt_of(COUNT, 1, QUIET), INSTABILITY_SCATTERED);
}

static void code_that_ignores_the_sibling_needs_no_quiet(void **state)
{
    (void)state;
    struct sample chain[COUNT], wide[COUNT];
    for (int i = 0; i < COUNT; i++) {
        float probe = 0.2F + 0.13F * (float)i / COUNT;
        chain[i] = (struct sample){100, 1, probe};
        wide[i] = (struct sample){600 * probe, 1, probe};
    }
    assert_int_equal(samples_summarise(chain, COUNT, rules).doubt, INSTABILITY_NONE);
    assert_int_equal(samples_summarise(wide, COUNT, rules).doubt, INSTABILITY_SHARED);
}

static void learn(struct quiet_level *level, int times, double cycles_per_nop)
{
    while (times--)
        quiet_learn(level, cycles_per_nop);
}

static void the_quiet_level_is_the_lowest_peak(void **state)
{
    (void)state;
    struct quiet_level level = {0};
    learn(&level, 10000, BUSY);
    assert_true(quiet_limit(&level) > BUSY);
    level.core_width = 6;
    assert_true(quiet_limit(&level) < BUSY);
    learn(&level, 300, QUIET);
    learn(&level, 20, QUIET * 0.96); /* the clock changed between two readings */
    assert_true(quiet_limit(&level) > QUIET * 1.01 && quiet_limit(&level) < QUIET * 1.04);
}

static struct measurement around(double cycles, double error, enum instability doubt)
{
    return (struct measurement){
        .cycles = cycles, .low = cycles - error, .high = cycles + error, .doubt = doubt};
}

static void a_difference_is_never_negative(void **state)
{
    (void)state;
    struct measurement small = around(10, 1, INSTABILITY_NONE),
                       large = around(30, 1, INSTABILITY_SHARED);
    struct measurement result = measurement_less(&large, &small, 4);
    assert_true(result.low == 4.5 && result.cycles == 5 && result.high == 5.5);
    assert_int_equal(result.doubt, INSTABILITY_SHARED);
    result = measurement_less(&small, &large, 4);
    assert_true(result.low == 0 && result.cycles == 0 && result.high == 0);
}

static bool differ(struct measurement a, struct measurement b)
{
    assert_int_equal(measurements_differ(&a, &b), measurements_differ(&b, &a));
    return measurements_differ(&a, &b);
}

static void calls_only_differences_beyond_the_noise(void **state)
{
    (void)state;
    assert_true(differ(around(10, 0.1, INSTABILITY_NONE), around(11, 0.1, INSTABILITY_NONE)));
    assert_false(differ(around(10, 0.6, INSTABILITY_NONE), around(11, 0.6, INSTABILITY_NONE)));
    assert_false(differ(around(10, 0.1, INSTABILITY_NONE), around(18, 0.1, INSTABILITY_SHARED)));
    assert_true(differ(around(10, 0.1, INSTABILITY_NONE), around(25, 0.1, INSTABILITY_SHARED)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_truth_among_mostly_disturbed_samples),
        cmocka_unit_test(says_why_a_result_is_not_stable),
        cmocka_unit_test(code_that_ignores_the_sibling_needs_no_quiet),
        cmocka_unit_test(the_quiet_level_is_the_lowest_peak),
        cmocka_unit_test(a_difference_is_never_negative),
        cmocka_unit_test(calls_only_differences_beyond_the_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
