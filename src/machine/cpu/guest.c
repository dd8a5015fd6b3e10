#include "machine/cpu/guest.h"

#include <string.h>

static const struct {
    const char *arch;
    void (*choose)(const struct processor *const *, GString *, GStrvBuilder *);
} guests[] = {
    {"x86_64", guest_x86_64}, {"aarch64", guest_aarch64}, {"arm", guest_arm},
    {"i386", guest_i386},     {"ppc64le", guest_ppc64le}, {"riscv64", guest_riscv64},
    {"s390x", guest_s390x},
};

bool guests_all_have(const struct processor *const *processors, const char *feature)
{
    while (*processors && processor_has(*processors, feature))
        processors++;
    return !*processors;
}

static bool choose(struct guest *guest, const struct processor *const *processors,
                   const struct arch *arch, struct error *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(guests); i++) {
        if (strcmp(guests[i].arch, arch->name) != 0)
            continue;
        GString *option = g_string_new(NULL);
        g_autoptr(GStrvBuilder) features = g_strv_builder_new();
        guests[i].choose(processors, option, features);
        *guest = (struct guest){g_string_free(option, false), g_strv_builder_end(features)};
        return true;
    }
    if (!arch->guest_cpu)
        return error_set(error, "takt cannot choose a QEMU CPU for %s", arch->name);
    *guest = (struct guest){g_strdup(arch->guest_cpu), g_new0(char *, 1)};
    return true;
}

bool guest_choose(const struct processor *processor, struct cpu *cpu, struct error *error)
{
    struct guest guest = {0};
    if (!choose(&guest, (const struct processor *[]){processor, NULL}, cpu->arch, error))
        return false;
    cpu->guest_cpu = guest.option;
    cpu->guest_features = guest.features;
    return true;
}

struct processors *guest_find_processors(const struct processor **processors, const GPtrArray *cpus,
                                         struct error *error)
{
    struct processors *known = processors_open(((struct cpu *)cpus->pdata[0])->arch, error);
    for (unsigned i = 0; known && i < cpus->len; i++)
        processors[i] = processors_find(known, ((struct cpu *)cpus->pdata[i])->instruction_set);
    processors[cpus->len] = NULL;
    return known;
}

bool guest_share(struct guest *guest, const GPtrArray *cpus, struct error *error)
{
    const struct cpu *first = cpus->pdata[0];
    if (cpus->len == 1) {
        *guest = (struct guest){g_strdup(first->guest_cpu), g_strdupv(first->guest_features)};
        return true;
    }
    g_autofree const struct processor **processors = g_new(const struct processor *, cpus->len + 1);
    struct processors *known = guest_find_processors(processors, cpus, error);
    if (!known)
        return false;
    bool is_chosen = choose(guest, processors, first->arch, error);
    processors_close(known);
    return is_chosen;
}
