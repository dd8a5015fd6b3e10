/* The probes that need a second core, on this host. */
#include "host/calibrate/probe.h"
#include "host/measure/cores.h"

#include <glib.h>
#include <math.h>
#include <stdarg.h>

#include <cmocka.h>

static struct lab_notes *run_on_host(const struct probe *probe)
{
    if (strcmp(arch_of_host()->name, "x86_64") != 0)
        skip();
    struct lab_notes *notes = g_new0(struct lab_notes, 1);
    struct cpu *cpu = cpu_load("znver4", NULL, &notes->error);
    assert_non_null(cpu);
    cpu->parameters.memory_latency = 1e9; /* any two cores will do */
    cpu->parameters.l3_latency = 0;
    for (size_t i = 0; i < PARAMETER_TOTAL; i++)
        notes->values[i] = NAN;
    lab_run(&(struct lab){cpu, &cpu->parameters, notes, INT64_MAX, .subject = SUBJECT_HOST},
            probe->run);
    assert_false(notes->has_failed);
    cpu_free(cpu);
    return notes;
}

static void one_core_gives_no_reading(void **state)
{
    (void)state;
    struct pin pin;
    struct error error;
    assert_true(pin_start(&pin, &error));
    g_autofree struct lab_notes *notes = run_on_host(&probe_coherence);
    pin_end(&pin);
    assert_true(isnan(notes->values[PARAMETER_coherence_latency]));
}

static void two_cores_give_each_parameter_a_reading(void **state)
{
    (void)state;
    cpu_set_t cpus;
    assert_int_equal(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    if (!g_getenv("TAKT_LONG_TESTS") || cores_neighbour(SYSFS_DEVICES, &cpus, sched_getcpu()) < 0)
        skip();
    const struct probe *const probes[] = {&probe_coherence, &probe_waking, &probe_bandwidth};
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        g_autofree struct lab_notes *notes = run_on_host(probes[i]);
        for (const struct target *target = probes[i]->targets; target->max > 0; target++) {
            double value = notes->values[target->parameter];
            print_message("%s: %g\n", parameter_table[target->parameter].name, value);
            /* A busy host may leave the atomics uncontended. */
            assert_true(value > 0 || target->parameter == PARAMETER_coherence_hold);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_core_gives_no_reading),
        cmocka_unit_test(two_cores_give_each_parameter_a_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
