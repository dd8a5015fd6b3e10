/* The choice of features, on hosts that are made up. */
#include "machine/cpu/guest_native.h"
#include "machine/cpu/guest_x86_option.h"
#include "machine/cpu/list.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static struct x86_host host_like(const char *model)
{
    struct x86_host host = {.xsave_offsets = {[5] = 1088, [6] = 1152, [7] = 1664}};
    struct error error;
    assert_true(guest_x86_read_option(&host.cpu, model, NULL, &error));
    return host;
}

static struct native_guest choose(const char *host_model, const char *names, struct guest_wish wish)
{
    struct error error;
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    g_autoptr(GPtrArray) cpus = cpu_list_load(list, arch_named("x86_64"), NULL, &error);
    struct x86_host host = host_like(host_model);
    struct native_guest guest;
    wish.cpus = cpus;
    assert_true(guest_native_choose_on(&guest, &wish, &host, &error));
    return guest;
}

static bool lists(char **names, const char *name)
{
    return g_strv_contains((const char *const *)names, name);
}

static bool shows_avx512(const struct native_guest *guest)
{
    bool is_in_cpuid = cpuid_look_up(&guest->cpuid, 7, 0).ebx >> 16 & 1;
    assert_int_equal(is_in_cpuid, lists(guest->features, "avx512f"));
    assert_int_equal(guest->cpuid.xcr0, is_in_cpuid ? 0xe7 : 7);
    return is_in_cpuid;
}

static void the_full_set_is_for_named_cpus_and_native(void **state)
{
    (void)state;
    static const struct {
        struct guest_wish wish;
        bool is_full;
    } cases[] = {
        {{0}, false},
        {{.are_named = true}, true},
        {{.are_named = true, .is_hermetic = true}, false},
        {{.are_named = true, .has_native = true, .is_hermetic = true}, true},
        {{.are_named = true, .option = "Haswell"}, false},
        {{.is_hermetic = true, .option = "Haswell,+avx512f"}, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct native_guest guest = choose("EPYC-Genoa", "znver4", cases[i].wish);
        assert_int_equal(shows_avx512(&guest), cases[i].is_full);
        assert_null(guest.hidden[0]);
        guest_native_clear(&guest);
    }
}

static void what_the_host_lacks_is_hidden(void **state)
{
    (void)state;
    struct native_guest guest =
        choose("Skylake-Client", "znver4", (struct guest_wish){.are_named = true});
    assert_false(shows_avx512(&guest));
    assert_true(lists(guest.hidden, "avx512f") && lists(guest.hidden, "sha"));
    assert_true(lists(guest.hidden, "sse4a") && lists(guest.features, "fsrm"));
    assert_null(guest.needs_qemu_for);
    guest_native_clear(&guest);
}

static void the_portable_set_is_the_same_everywhere_or_needs_qemu(void **state)
{
    (void)state;
    struct guest_wish wish = {.are_named = true, .is_hermetic = true};
    struct native_guest amd = choose("EPYC-Genoa", "skylake", wish);
    struct native_guest intel = choose("Skylake-Client", "skylake", wish);
    struct native_guest other = choose("SapphireRapids", "znver3", wish);
    assert_memory_equal(&amd.cpuid, &intel.cpuid, sizeof amd.cpuid);
    assert_string_equal(amd.option, intel.option);
    assert_null(intel.needs_qemu_for);
    assert_string_equal(other.needs_qemu_for, "sse4a");
    guest_native_clear(&amd);
    guest_native_clear(&intel);
    guest_native_clear(&other);
}

static void an_option_shows_the_same_again_on_a_richer_host(void **state)
{
    (void)state;
    static const char *const cpus[] = {"znver4", "sapphirerapids,znver3", "core2", "bdver2"};
    for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++) {
        struct native_guest first =
            choose("Skylake-Server", cpus[i], (struct guest_wish){.are_named = true});
        struct native_guest again =
            choose("EPYC-Genoa", "k8", (struct guest_wish){.option = first.option});
        assert_memory_equal(&first.cpuid, &again.cpuid, sizeof first.cpuid);
        assert_string_equal(first.option, again.option);
        guest_native_clear(&first);
        guest_native_clear(&again);
    }
}

static void xsave_has_room_for_the_hosts_layout(void **state)
{
    (void)state;
    struct native_guest guest =
        choose("SapphireRapids", "sapphirerapids", (struct guest_wish){.are_named = true});
    struct cpuid_answer last = cpuid_look_up(&guest.cpuid, CPUID_XSAVE, 7);
    assert_int_equal(last.ebx, 1664);
    assert_int_equal(last.ebx + last.eax, cpuid_look_up(&guest.cpuid, CPUID_XSAVE, 0).ebx);
    assert_int_equal(cpuid_look_up(&guest.cpuid, CPUID_XSAVE, 1).ebx, 2432);
    assert_true(lists(guest.hidden, "amx"));
    guest_native_clear(&guest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_full_set_is_for_named_cpus_and_native),
        cmocka_unit_test(what_the_host_lacks_is_hidden),
        cmocka_unit_test(the_portable_set_is_the_same_everywhere_or_needs_qemu),
        cmocka_unit_test(an_option_shows_the_same_again_on_a_richer_host),
        cmocka_unit_test(xsave_has_room_for_the_hosts_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
