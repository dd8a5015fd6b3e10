#include "host/measure/noise.h"
#include "scratch.h"
#include "views/render/noise.h"

#include <math.h>
#include <stdlib.h>

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) <= 1e-7 * fmax(1, fabs(expected))))
        fail_msg("%.12g is not %.12g", value, expected);
}

static void statistics_match_those_worked_by_hand(void **state)
{
    (void)state;
    /* Minima 44, 40, 48, 40; variances 4, 0, 12, 16. */
    static const uint64_t ensembles[][4] = {
        {44, 48, 44, 48}, {40, 40, 40, 40}, {48, 48, 56, 48}, {48, 40, 48, 40}};
    g_autofree struct noise_series *series = g_new0(struct noise_series, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(ensembles); i++) {
        noise_series_add(series, ensembles[i], 1);
        noise_series_add(series, ensembles[i] + 1, 3);
        noise_series_close(series);
    }
    struct noise_summary summary = noise_summarise(series);
    assert_int_equal(summary.min, 40);
    assert_int_equal(summary.highest_min, 48);
    assert_int_equal(summary.median, 44);
    assert_int_equal(summary.max_deviation, 8);
    assert_int_equal(summary.spurious_minima, 2);
    assert_near(summary.variance_of_minima, 11);
    assert_near(summary.mean_variance, 8);
    assert_near(summary.variance_of_variances, 40);
}

static void a_small_variance_survives_a_large_mean(void **state)
{
    (void)state;
    const uint64_t base = (1ULL << 40) + 5, samples[] = {base, base + 2};
    g_autofree struct noise_series *series = g_new0(struct noise_series, 1);
    noise_series_add(series, samples, 2);
    noise_series_close(series);
    assert_near(noise_summarise(series).mean_variance, 1);
    assert_int_equal(noise_summarise(series).median, base);
}

static void the_histogram_rounds_any_value_down_by_little(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 256; i++) {
        uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        uint64_t value = (i < 64 ? UINT64_MAX : bits) >> i % 64;
        g_autofree struct histogram *histogram = g_new0(struct histogram, 1);
        histogram_add(histogram, value);
        uint64_t rounded = histogram_quantile(histogram, 0.5);
        assert_true(rounded <= value);
        assert_true(value - rounded <= (value < 512 ? 0 : value / 256));
    }
}

static void add_many(struct histogram *histogram, uint64_t value, int count)
{
    for (int i = 0; i < count; i++)
        histogram_add(histogram, value);
}

static struct noise_facts *quiet_machine(void)
{
    struct noise_facts *facts = g_new0(struct noise_facts, 1);
    facts->counter_hz = 2e9;
    facts->step = 1;
    add_many(&facts->core_mhz, 2000, 90);
    add_many(&facts->nop_rate, 400, 90);
    facts->watch = (struct noise_watch){.seconds = 0.5, .allowed_cpus = 4};
    facts->seconds = 5;
    facts->has_cpuid = true;
    facts->cpuid_ticks = 100;
    return facts;
}

/* Asserts that the named cause alone is found, or none for NULL. Frees `facts`. */
static void assert_cause(struct noise_facts *facts, const char *name, double value)
{
    struct noise_cause causes[NOISE_CAUSES_MAX];
    size_t count = noise_find_causes(facts, causes), found = 0;
    assert_int_equal(count, facts->has_cpuid ? 8 : 7);
    g_free(facts);
    for (const struct noise_cause *cause = causes; cause < causes + count; cause++) {
        if (!cause->is_found)
            continue;
        found++;
        assert_string_equal(cause->name, name ? name : "none");
        assert_near(cause->value, value);
    }
    assert_int_equal(found, name != NULL);
}

static void each_cause_is_found_from_its_own_evidence(void **state)
{
    (void)state;
    struct noise_facts *facts = quiet_machine();
    facts->counter_hz = 1.6e9;
    assert_cause(facts, "counter_rate", 1.25);

    facts = quiet_machine();
    add_many(&facts->core_mhz, 3000, 10);
    assert_cause(facts, "frequency_changes", 0.5);

    facts = quiet_machine();
    facts->step = 26;
    assert_cause(facts, "counter_step", 26);

    facts = quiet_machine();
    facts->watch.gaps = 130;
    facts->watch.preemptions = 5;
    assert_cause(facts, "interrupts", 250);

    facts = quiet_machine();
    facts->preemptions = 20;
    assert_cause(facts, "preemption", 4);

    facts = quiet_machine();
    facts->watch.migrations = 3;
    assert_cause(facts, "migration", 6);

    facts = quiet_machine();
    add_many(&facts->nop_rate, 200, 30);
    assert_cause(facts, "busy_sibling", 0.25);

    facts = quiet_machine();
    facts->has_hypervisor = true;
    facts->cpuid_ticks = 50000;
    assert_cause(facts, "hypervisor", 50000);
}

static void weak_evidence_is_not_a_cause(void **state)
{
    (void)state;
    assert_cause(quiet_machine(), NULL, 0);

    struct noise_facts *facts = quiet_machine();
    add_many(&facts->core_mhz, 900, 1); /* one disturbed probe */
    add_many(&facts->nop_rate, 100, 1);
    facts->watch.gaps = facts->watch.preemptions = 7;
    facts->has_hypervisor = true; /* but CPUID is fast */
    assert_cause(facts, NULL, 0);

    facts = quiet_machine();
    facts->cpuid_ticks = 3000; /* slow, on bare metal */
    assert_cause(facts, NULL, 0);

    facts = quiet_machine();
    facts->has_cpuid = false;
    assert_cause(facts, NULL, 0);
}

static void the_default_size_follows_the_cost_of_a_sample(void **state)
{
    (void)state;
    for (int nanoseconds = 100; nanoseconds <= 1000000; nanoseconds *= 10) {
        double seconds =
            1000 * 1e-9 * nanoseconds * noise_default_samples(1000, 1e-9 * nanoseconds);
        assert_true(seconds > 1 && seconds <= 5);
    }
    assert_int_equal(noise_default_samples(1, 1e-9), 100000);
    assert_int_equal(noise_default_samples(1000, 1), 2);
}

static char *drawing(const struct histogram *histogram, uint64_t step)
{
    char *text;
    size_t size;
    struct output output = {.file = open_memstream(&text, &size)};
    noise_print_distribution(histogram, step, &output);
    fclose(output.file);
    return text;
}

static void bars_follow_the_step_and_gather_the_tail(void **state)
{
    (void)state;
    g_autofree struct histogram *histogram = g_new0(struct histogram, 1);
    add_many(histogram, 44, 160);
    add_many(histogram, 52, 39);
    add_many(histogram, 90000, 1);
    char *text = drawing(histogram, 4);
    assert_string_equal(text, "  44-47  80.0% |########################################\n"
                              "  48-51   0.0% |\n"
                              "  52-55  19.5% |##########\n"
                              "    56+   0.5% |#\n");
    free(text);
}

static void any_spread_fits_in_thirteen_bars(void **state)
{
    (void)state;
    for (uint64_t spread = 0; spread < 100000; spread += 1 + spread / 8) {
        g_autofree struct histogram *histogram = g_new0(struct histogram, 1);
        add_many(histogram, 30, 100);
        add_many(histogram, 30 + spread, 99);
        add_many(histogram, 10000000, 1);
        char *text = drawing(histogram, 1 + spread % 3);
        size_t lines = 0;
        for (const char *letter = text; *letter; letter++)
            lines += *letter == '\n';
        free(text);
        assert_in_range(lines, 2, 13);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_match_those_worked_by_hand),
        cmocka_unit_test(a_small_variance_survives_a_large_mean),
        cmocka_unit_test(the_histogram_rounds_any_value_down_by_little),
        cmocka_unit_test(each_cause_is_found_from_its_own_evidence),
        cmocka_unit_test(weak_evidence_is_not_a_cause),
        cmocka_unit_test(the_default_size_follows_the_cost_of_a_sample),
        cmocka_unit_test(bars_follow_the_step_and_gather_the_tail),
        cmocka_unit_test(any_spread_fits_in_thirteen_bars),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
