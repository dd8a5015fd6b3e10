#include "cli/arch_operands.h"

#include "cli/cli.h"
#include "machine/isa/arch.h"

GPtrArray *arch_operands(char *const *names, struct error *error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const struct arch *const *arch = arch_all; *arch; arch++)
        g_strv_builder_add(builder, (*arch)->name);
    g_auto(GStrv) known = g_strv_builder_end(builder);

    g_autoptr(GPtrArray) archs = g_ptr_array_new();
    for (; *names; names++) {
        int index = cli_choose("ARCH", *names, (const char *const *)known, error);
        if (index < 0)
            return NULL;
        if (!g_ptr_array_find(archs, arch_all[index], NULL))
            g_ptr_array_add(archs, (void *)arch_all[index]);
    }
    return g_steal_pointer(&archs);
}
