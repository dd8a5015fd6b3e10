#include "machine/cpu/guest_native.h"

#include "machine/cpu/guest_x86_option.h"

static bool wants_full_set(const struct guest_wish *wish)
{
    return !wish->option && (wish->has_native || (wish->are_named && !wish->is_hermetic));
}

static bool can_show(const struct x86_host *host, const struct x86_feature *feature)
{
    return feature->reach == REACH_HINT ||
           (feature->reach != REACH_NONE && x86_features_have(&host->cpu.features, feature));
}

/* Profiles are compared by their options, so where one depends on the host it says how. */
static void show_what_runs(struct native_guest *guest, struct x86_cpu *cpu, GString *option,
                           const struct x86_host *host, bool may_hide)
{
    g_autoptr(GStrvBuilder) shown = g_strv_builder_new();
    g_autoptr(GStrvBuilder) hidden = g_strv_builder_new();
    for (const struct x86_feature *at = x86_feature_table; at->name; at++) {
        if (!x86_features_have(&cpu->features, at))
            continue;
        if (can_show(host, at)) {
            if (at->llvm)
                g_strv_builder_add(shown, at->name);
            if (may_hide && at->reach == REACH_NATIVE)
                g_string_append_printf(option, ",+%s", at->qemu);
            continue;
        }
        x86_features_set(&cpu->features, at, false);
        g_strv_builder_add(hidden, at->name);
        if (at->reach == REACH_PORTABLE || (!may_hide && at->reach == REACH_NATIVE))
            g_string_append_printf(option, ",-%s", at->qemu);
        if (at->reach == REACH_PORTABLE && !may_hide && !guest->needs_qemu_for)
            guest->needs_qemu_for = at->name;
    }
    guest->features = g_strv_builder_end(shown);
    guest->hidden = g_strv_builder_end(hidden);
}

/* Writes the option of the portable set. */
static bool share(struct x86_cpu *cpu, GString *option, const struct guest_wish *wish,
                  const struct x86_host *host, struct error *error)
{
    g_autofree const struct processor **processors =
        g_new(const struct processor *, wish->cpus->len + 1);
    struct processors *known = guest_find_processors(processors, wish->cpus, error);
    if (!known)
        return false;
    g_autoptr(GStrvBuilder) portable = g_strv_builder_new();
    guest_x86_64(processors, option, portable);
    struct x86_cpu full = guest_x86_shared(processors);
    processors_close(known);
    if (!guest_x86_read_option(cpu, option->str, &host->cpu, error))
        return false;
    for (enum x86_word word = 0; wants_full_set(wish) && word < X86_WORDS; word++)
        cpu->features.words[word] |= full.features.words[word];
    return true;
}

bool guest_native_choose_on(struct native_guest *guest, const struct guest_wish *wish,
                            const struct x86_host *host, struct error *error)
{
    *guest = (struct native_guest){0};
    GString *option = g_string_new(wish->option);
    struct x86_cpu cpu;
    bool is_read = wish->option ? guest_x86_read_option(&cpu, wish->option, &host->cpu, error)
                                : share(&cpu, option, wish, host, error);
    if (is_read) {
        show_what_runs(guest, &cpu, option, host, wants_full_set(wish));
        guest_cpuid_fill(&guest->cpuid, &cpu, host);
    }
    guest->option = g_string_free(option, false);
    return is_read;
}

char **guest_hidden_by_qemu(const struct guest_wish *wish, struct error *error)
{
    if (!wants_full_set(wish))
        return g_new0(char *, 1);
    struct x86_host qemu = {0};
    for (const struct x86_feature *at = x86_feature_table; at->name; at++)
        x86_features_set(&qemu.cpu.features, at, at->reach == REACH_PORTABLE);
    struct native_guest guest;
    guest_native_choose_on(&guest, wish, &qemu, error);
    char **hidden = g_steal_pointer(&guest.hidden);
    guest_native_clear(&guest);
    return hidden;
}

bool guest_native_choose(struct native_guest *guest, const struct guest_wish *wish,
                         struct error *error)
{
    struct x86_host host = x86_host_read();
    return guest_native_choose_on(guest, wish, &host, error);
}

void guest_native_clear(struct native_guest *guest)
{
    g_free(guest->option);
    g_strfreev(guest->features);
    g_strfreev(guest->hidden);
    *guest = (struct native_guest){0};
}
