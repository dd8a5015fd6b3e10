#include "machine/cpu/guest_x86_option.h"

#include <glib.h>
#include <string.h>

static const struct x86_identity qemu64 = {X86_AMD, 15, 107, 1};

static const struct {
    const char *qemu, *llvm;
} models[] = {
    {"core2duo", "core2"},
    {"Conroe", "core2"},
    {"Penryn", "penryn"},
    {"Nehalem", "nehalem"},
    {"Westmere", "westmere"},
    {"SandyBridge", "sandybridge"},
    {"IvyBridge", "ivybridge"},
    {"Haswell", "haswell"},
    {"Broadwell", "broadwell"},
    {"Skylake-Client", "skylake"},
    {"Skylake-Server", "skylake-avx512"},
    {"Cascadelake-Server", "cascadelake"},
    {"Cooperlake", "cooperlake"},
    {"Icelake-Server", "icelake-server"},
    {"SapphireRapids", "sapphirerapids"},
    {"GraniteRapids", "graniterapids"},
    {"SierraForest", "sierraforest"},
    {"Denverton", "goldmont"},
    {"Snowridge", "tremont"},
    {"phenom", "amdfam10"},
    {"Opteron_G3", "amdfam10"},
    {"Opteron_G4", "bdver1"},
    {"Opteron_G5", "bdver2"},
    {"EPYC", "znver1"},
    {"EPYC-Rome", "znver2"},
    {"EPYC-Milan", "znver3"},
    {"EPYC-Genoa", "znver4"},
    {"EPYC-Turin", "znver5"},
};

static void set_named(struct x86_cpu *cpu, const char *name)
{
    x86_features_set(&cpu->features, x86_feature_named(name), true);
}

/* A model's versions differ in mitigations and transactions, which are never shown. */
static const char *core_of(const char *name)
{
    g_autoptr(GRegex) version = g_regex_new("(-v[0-9]+|-noTSX|-IBRS|-IBPB)+$", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(version, name, -1, 0, "", 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++)
        if (g_strcmp0(models[i].qemu, plain) == 0)
            return models[i].llvm;
    return NULL;
}

static bool refuse(const char *what, const char *text, struct error *error)
{
    error_set(error, "the native tracer does not know the %s '%s' in --guest-cpu", what, text);
    return error_advise(error, "it takes qemu64, max, host or a model such as Haswell, then "
                               "+FEATURE, -FEATURE, vendor=, family= and model=; for the rest of "
                               "QEMU's -cpu, use --tracer qemu");
}

static bool read_core(struct x86_cpu *cpu, const char *name, struct error *error)
{
    struct processors *known = processors_open(arch_named("x86_64"), error);
    if (!known)
        return false;
    const char *core = core_of(name);
    const struct processor *processor = core ? processors_find(known, core) : NULL;
    if (processor)
        *cpu = guest_x86_shared((const struct processor *[]){processor, NULL});
    processors_close(known);
    if (x86_features_have_named(&cpu->features, "xsave"))
        set_named(cpu, "rdtscp");
    return processor || refuse("model", name, error);
}

static bool read_model(struct x86_cpu *cpu, const char *name, const struct x86_cpu *host,
                       struct error *error)
{
    *cpu = (struct x86_cpu){.identity = g_str_equal(name, "host") ? host->identity : qemu64};
    if (g_str_equal(name, "qemu64") || g_str_equal(name, "qemu64-v1")) {
        set_named(cpu, "sse3");
        set_named(cpu, "cx16");
        set_named(cpu, "lahf");
        set_named(cpu, "svm");
        return true;
    }
    if (g_str_equal(name, "max") || g_str_equal(name, "host")) {
        for (const struct x86_feature *at = x86_feature_table; at->name; at++)
            x86_features_set(&cpu->features, at,
                             at->reach != REACH_NONE && x86_features_have(&host->features, at));
        return true;
    }
    return read_core(cpu, name, error);
}

static bool read_number(unsigned *number, const char *text, unsigned max)
{
    bool is_hexadecimal = g_str_has_prefix(text, "0x");
    guint64 value;
    if (!g_ascii_string_to_unsigned(text + (is_hexadecimal ? 2 : 0), is_hexadecimal ? 16 : 10, 0,
                                    max, &value, NULL))
        return false;
    *number = (unsigned)value;
    return true;
}

static bool read_switch(struct x86_cpu *cpu, const char *name, const char *value)
{
    static const char *const on[] = {"on", "yes", "true", NULL};
    static const char *const off[] = {"off", "no", "false", NULL};
    /* These say only what QEMU is to do about features that it lacks. */
    static const char *const ignored[] = {"check", "x-force-features", NULL};
    if (!g_strv_contains(on, value) && !g_strv_contains(off, value))
        return false;
    g_autofree char *spelt = g_strdelimit(g_strdup(name), "_", '-');
    if (g_str_has_prefix(spelt, "sse4-"))
        spelt[strlen("sse4")] = '.';
    const struct x86_feature *feature = x86_feature_named(spelt);
    if (feature)
        x86_features_set(&cpu->features, feature, g_strv_contains(on, value));
    return feature || g_strv_contains(ignored, spelt);
}

static bool read_item(struct x86_cpu *cpu, const char *item)
{
    if (item[0] == '+' || item[0] == '-')
        return read_switch(cpu, item + 1, item[0] == '+' ? "on" : "off");
    const char *equals = strchr(item, '=');
    if (!equals)
        return !item[0] || read_switch(cpu, item, "on");
    g_autofree char *key = g_strndup(item, (size_t)(equals - item));
    const char *value = equals + 1;
    struct x86_identity *identity = &cpu->identity;
    if (g_str_equal(key, "vendor"))
        return g_strlcpy(identity->vendor, value, sizeof identity->vendor) == strlen(X86_INTEL);
    if (g_str_equal(key, "family"))
        return read_number(&identity->family, value, 0xff + 0xf);
    if (g_str_equal(key, "model"))
        return read_number(&identity->model, value, 0xff);
    if (g_str_equal(key, "stepping"))
        return read_number(&identity->stepping, value, 0xf);
    return read_switch(cpu, key, value);
}

/* In any order, QEMU lets -name overrule +name, and both overrule name=value. */
static int rank_of(const char *item)
{
    return item[0] == '-' ? 2 : item[0] == '+';
}

bool guest_x86_read_option(struct x86_cpu *cpu, const char *option, const struct x86_cpu *host,
                           struct error *error)
{
    g_auto(GStrv) items = g_strsplit(option, ",", -1);
    if (!read_model(cpu, items[0] ? items[0] : "", host, error))
        return false;
    for (int rank = 0; rank <= rank_of("-"); rank++)
        for (char **item = items + 1; *item; item++)
            if (rank_of(*item) == rank && !read_item(cpu, *item))
                return refuse("item", *item, error);
    return true;
}
