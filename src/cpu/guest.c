#include "cpu/guest.h"

#include <string.h>

static const struct {
    const char *arch;
    void (*choose)(const struct processor *, GString *, GStrvBuilder *);
} guests[] = {
    {"x86_64", guest_x86_64},
    {"aarch64", guest_aarch64},
};

bool guest_choose(const struct processor *processor, struct cpu *cpu, struct error *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(guests); i++) {
        if (strcmp(guests[i].arch, cpu->arch->name) != 0)
            continue;
        GString *option = g_string_new(NULL);
        g_autoptr(GStrvBuilder) features = g_strv_builder_new();
        guests[i].choose(processor, option, features);
        cpu->guest_cpu = g_string_free(option, false);
        cpu->guest_features = g_strv_builder_end(features);
        return true;
    }
    if (!cpu->arch->guest_cpu)
        return error_set(error, "takt cannot choose a QEMU CPU for %s", cpu->arch->name);
    cpu->guest_cpu = g_strdup(cpu->arch->guest_cpu);
    cpu->guest_features = g_new0(char *, 1);
    return true;
}
