/* The architectures whose guests differ by a name or a few switches. */
#include "machine/cpu/guest.h"

#include <string.h>

struct extension {
    const char *qemu, *llvm;
};

static void set_switches(const struct processor *const *processors,
                         const struct extension *extensions, GString *option,
                         GStrvBuilder *features)
{
    for (; extensions->qemu; extensions++) {
        if (guests_all_have(processors, extensions->llvm))
            g_strv_builder_add(features, extensions->qemu);
        else
            g_string_append_printf(option, ",%s=off", extensions->qemu);
    }
}

/* QEMU has no 32-bit core of Armv8 but `max`, so those pass for the last of Armv7. */
void guest_arm(const struct processor *const *processors, GString *option, GStrvBuilder *features)
{
    (void)features;
    const char *name = processors[0]->name;
    if (!guests_all_have(processors, "hwdiv-arm"))
        g_string_assign(option, strcmp(name, "cortex-a8") == 0 ? name : "cortex-a9");
    else
        g_string_assign(option, strcmp(name, "cortex-a7") == 0 ? name : "cortex-a15");
}

void guest_ppc64le(const struct processor *const *processors, GString *option,
                   GStrvBuilder *features)
{
    (void)features;
    g_string_assign(option, guests_all_have(processors, "isa-v31-instructions")   ? "power10"
                            : guests_all_have(processors, "isa-v30-instructions") ? "power9"
                                                                                  : "power8");
}

/* `rv64` grows with each release, and the U54 is RV64GC in all. The U74s that run Linux have Zba
 * and Zbb, which LLVM omits. As the default CPU it runs Zbc and Zbs too, so that a program built
 * for a later core needs no flag. */
void guest_riscv64(const struct processor *const *processors, GString *option,
                   GStrvBuilder *features)
{
    static const struct extension extensions[] = {
        {"zba", "zba"}, {"zbb", "zbb"}, {"zbc", "zbc"}, {"zbs", "zbs"}, {0}};
    if (strcmp(processors[0]->name, "sifive-u74") == 0 && !processors[1]) {
        g_string_assign(option, "rv64");
        for (const struct extension *at = extensions; at->qemu; at++)
            g_strv_builder_add(features, at->qemu);
        return;
    }
    bool has_any = false;
    for (const struct extension *at = extensions; at->qemu; at++)
        has_any |= guests_all_have(processors, at->llvm);
    g_string_assign(option, has_any ? "rv64" : "sifive-u54");
    if (has_any)
        set_switches(processors, extensions, option, features);
}

/* QEMU refuses its named models, as it lacks some of each. Its `max` is most of a z15. */
void guest_s390x(const struct processor *const *processors, GString *option, GStrvBuilder *features)
{
    static const struct extension extensions[] = {
        {"vx", "vector"},
        {"vxeh", "vector-enhancements-1"},
        {"vxeh2", "vector-enhancements-2"},
        {"minste2", "miscellaneous-extensions-2"},
        {"minste3", "miscellaneous-extensions-3"},
        {0},
    };
    g_string_assign(option, "max");
    set_switches(processors, extensions, option, features);
}
