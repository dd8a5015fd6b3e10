#include "machine/cpu/cpu.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct cpu *load(const char *name, const struct arch *arch)
{
    struct error error;
    struct cpu *cpu = cpu_load(name, arch, &error);
    if (!cpu)
        fail_msg("%s", error.message);
    return cpu;
}

static struct cpu *load_described(const struct cpu *cpu)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    char *text = cpu_describe(cpu);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    free(text);
    struct cpu *copy = load(path, cpu->arch);
    unlink(path);
    return copy;
}

static void each_architecture_has_a_default(void **state)
{
    (void)state;
    for (const struct arch *const *arch = arch_all; *arch; arch++) {
        struct cpu *cpu = load(NULL, *arch);
        assert_string_equal(cpu->name, (*arch)->default_cpu);
        if (*arch == arch_named("x86_64") || *arch == arch_named("aarch64"))
            assert_null(cpu->caveat);
        cpu_free(cpu);
    }
}

static void a_shared_name_follows_the_program(void **state)
{
    (void)state;
    const char *const shared[][2] = {{"x86_64", "GENERIC"},
                                     {"aarch64", "GENERIC"},
                                     {"aarch64", "cortex-a72"},
                                     {"arm", "cortex-a72"},
                                     {"mipsel", "24KF"}};
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        struct cpu *cpu = load(shared[i][1], arch_named(shared[i][0]));
        assert_string_equal(cpu->arch->name, shared[i][0]);
        assert_int_equal(g_ascii_strcasecmp(cpu->name, shared[i][1]), 0);
        cpu_free(cpu);
    }
}

static void a_cpu_of_another_architecture_is_refused(void **state)
{
    (void)state;
    const char *const names[] = {"skylake", "broadwell"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct error error;
        assert_null(cpu_load(names[i], arch_named("aarch64"), &error));
        assert_non_null(strstr(error.message, "is an x86_64 CPU, but the program is for aarch64"));
    }
}

static void the_digest_follows_values_and_not_names(void **state)
{
    (void)state;
    struct cpu *cpu = load("cortex-a76", NULL);
    cpu->name[0] = 'C';
    struct cpu *renamed = load_described(cpu);
    cpu->parameters.l2_latency += 0.5;
    struct cpu *changed = load_described(cpu);
    assert_string_equal(renamed->digest, cpu->digest);
    assert_string_not_equal(changed->digest, cpu->digest);
    cpu_free(changed);
    cpu_free(renamed);
    cpu_free(cpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_architecture_has_a_default),
        cmocka_unit_test(a_shared_name_follows_the_program),
        cmocka_unit_test(a_cpu_of_another_architecture_is_refused),
        cmocka_unit_test(the_digest_follows_values_and_not_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
