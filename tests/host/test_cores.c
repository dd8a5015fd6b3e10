#include "host/calibrate/machine.h"
#include "host/measure/counter.h"

#include "scratch.h"

static void put(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    write_file(path, text, -1);
}

static void put_for(int first, int last, const char *name, const char *text)
{
    for (int cpu = first; cpu <= last; cpu++) {
        g_autofree char *path = g_strdup_printf("system/cpu/cpu%d/%s", cpu, name);
        put(path, text);
    }
}

/* The masks have a bit for each CPU. */
static struct core_kind assert_chosen(unsigned allowed, unsigned expected)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int cpu = 0; cpu < 8; cpu++)
        if (allowed >> cpu & 1)
            CPU_SET(cpu, &cpus);
    struct core_kind kind = cores_keep_best(".", &cpus);
    for (int cpu = 0; cpu < 8; cpu++)
        assert_int_equal(CPU_ISSET(cpu, &cpus) != 0, expected >> cpu & 1);
    return kind;
}

static void cores_that_nothing_tells_apart_are_all_kept(void **state)
{
    (void)state;
    assert_false(assert_chosen(0x5a, 0x5a).is_efficiency);
}

static void intel_is_timed_on_performance_cores_if_any_is_allowed(void **state)
{
    (void)state;
    put("cpu_core/cpus", "2-3,6\n");
    put_for(2, 3, "cpu_capacity", "1005\n");
    put_for(6, 6, "cpu_capacity", "1024\n");
    assert_false(assert_chosen(0xff, 0x4c).is_efficiency);
    struct core_kind small = assert_chosen(0x33, 0x33);
    assert_string_equal(machine_core_name(&small), "gracemont");
}

static void arm_is_timed_on_big_cores_and_named_after_those_that_are_timed(void **state)
{
    (void)state;
    put_for(0, 3, "regs/identification/midr_el1", "0x00000000412fd050\n");
    put_for(0, 3, "cpu_capacity", "414\n");
    put_for(4, 7, "regs/identification/midr_el1", "0x00000000414fd0b0\n");
    put_for(4, 5, "cpu_capacity", "1002\n");
    put_for(6, 7, "cpu_capacity", "1024\n");
    struct core_kind big = assert_chosen(0xff, 0xf0), little = assert_chosen(0x06, 0x06);
    assert_string_equal(machine_core_name(&big), "cortex-a76");
    assert_string_equal(machine_core_name(&little), "cortex-a55");
}

static void among_dies_the_one_with_most_cache_is_chosen(void **state)
{
    (void)state;
    put_for(0, 3, "cache/index0/level", "3\n");
    put_for(0, 1, "cache/index0/size", "32768K\n");
    put_for(2, 3, "cache/index0/size", "98304K\n");
    assert_int_equal(assert_chosen(0x0f, 0x0c).caches.l3.kib, 98304);
}

static void a_neighbour_shares_the_last_cache_but_not_the_core(void **state)
{
    (void)state;
    put_for(0, 0, "topology/thread_siblings_list", "0-1\n");
    put_for(0, 0, "cache/index1/level", "3\n");
    put_for(0, 0, "cache/index1/shared_cpu_list", "0-1,4-5\n");
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int cpu = 0; cpu < 4; cpu++)
        CPU_SET(cpu, &cpus);
    assert_int_equal(cores_neighbour(".", &cpus, 0), -1);
    CPU_SET(5, &cpus);
    assert_int_equal(cores_neighbour(".", &cpus, 0), 5);
}

static void a_count_holds_only_if_the_counter_ran_throughout(void **state)
{
    (void)state;
    struct counter_reading start = {500, 2000, 1000};
    assert_int_equal(counter_elapsed(start, (struct counter_reading){800, 2100, 1100}), 300);
    assert_int_equal(counter_elapsed(start, (struct counter_reading){800, 2100, 1050}), 0);
    assert_int_equal(counter_elapsed(start, (struct counter_reading){0}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(cores_that_nothing_tells_apart_are_all_kept),
        scratch_test(intel_is_timed_on_performance_cores_if_any_is_allowed),
        scratch_test(arm_is_timed_on_big_cores_and_named_after_those_that_are_timed),
        scratch_test(among_dies_the_one_with_most_cache_is_chosen),
        scratch_test(a_neighbour_shares_the_last_cache_but_not_the_core),
        cmocka_unit_test(a_count_holds_only_if_the_counter_ran_throughout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
