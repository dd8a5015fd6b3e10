#include "trace/qemu/qemu_cpu.h"

#include "machine/cpu/guest.h"
#include "trace/format/core_arguments.h"
#include "trace/qemu/qemu.h"

#include <inttypes.h>

/* An item with an unknown name is left for QEMU to refuse. */
static bool read_hidden(const char *item, struct hwcaps *hidden)
{
    if (!g_str_has_prefix(item, GUEST_HIDE_ITEM))
        return false;
    g_auto(GStrv) names = g_strsplit(item + strlen(GUEST_HIDE_ITEM), GUEST_HIDE_SEPARATOR, -1);
    for (char **name = names; *name; name++) {
        struct hwcaps bits = guest_aarch64_hwcaps(*name);
        if (!bits.first && !bits.second)
            return false;
        hidden->first |= bits.first;
        hidden->second |= bits.second;
    }
    return true;
}

/* The plugin can add a core only to 7.2. The `max` of 8.0 and 8.1 has no copy instructions yet. */
static bool lacks_core(const char *core, int release)
{
    int first = g_str_equal(core, "neoverse-v1")   ? QEMU_RELEASE(8, 1)
                : g_str_equal(core, "neoverse-n2") ? QEMU_RELEASE(8, 2)
                                                   : 0;
    return release > QEMU_OLDEST && release < first;
}

static unsigned zero_bytes(const char *core)
{
    return g_str_has_prefix(core, "max") ? 512 : g_str_equal(core, "a64fx") ? 256 : 64;
}

char *qemu_cpu_option(const char *guest_cpu, const struct arch *arch, int release, GString *plugin)
{
    if (!g_str_equal(arch->name, "aarch64") || !guest_cpu[0])
        return g_strdup(guest_cpu);
    g_auto(GStrv) items = g_strsplit(guest_cpu, ",", -1);
    const char *core = lacks_core(items[0], release) ? "max,sme=off" : items[0];
    GString *option = g_string_new(core);
    struct hwcaps hidden = {0};
    for (char **item = items + 1; *item; item++)
        if (!read_hidden(*item, &hidden))
            g_string_append_printf(option, ",%s", *item);
    g_string_append_printf(plugin,
                           "," CORE_ADD_ARGUMENT "%d," CORE_ZERO_ARGUMENT "%u," CORE_HWCAP_ARGUMENT
                           "%#" PRIx64 "," CORE_HWCAP2_ARGUMENT "%#" PRIx64,
                           release == QEMU_OLDEST && g_str_has_prefix(core, "neoverse-"),
                           zero_bytes(core), hidden.first, hidden.second);
    return g_string_free(option, false);
}
