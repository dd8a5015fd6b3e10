#include "machine/cpu/guest.h"

#include "machine/cpu/guest_x86_features.h"

#include <string.h>

static const char intel[] = X86_INTEL;
static const char amd[] = X86_AMD;

/* The numbers are among those by which LLVM recognises a host (llvm/lib/TargetParser/Host.cpp). */
static const struct identity {
    const char *name;
    const char *vendor;
    unsigned family, model;
} identities[] = {
    {"sandybridge", intel, 6, 0x2a},
    {"core2", intel, 6, 0x0f},
    {"penryn", intel, 6, 0x17},
    {"nehalem", intel, 6, 0x1a},
    {"westmere", intel, 6, 0x2c},
    {"ivybridge", intel, 6, 0x3a},
    {"haswell", intel, 6, 0x3c},
    {"broadwell", intel, 6, 0x3d},
    {"skylake", intel, 6, 0x5e},
    {"skylake-avx512", intel, 6, 0x55},
    {"cannonlake", intel, 6, 0x66},
    {"icelake-client", intel, 6, 0x7e},
    {"icelake-server", intel, 6, 0x6a},
    {"tigerlake", intel, 6, 0x8c},
    {"rocketlake", intel, 6, 0xa7},
    {"alderlake", intel, 6, 0x97},
    {"raptorlake", intel, 6, 0xb7},
    {"meteorlake", intel, 6, 0xaa},
    {"arrowlake", intel, 6, 0xc5},
    {"lunarlake", intel, 6, 0xbd},
    {"sapphirerapids", intel, 6, 0x8f},
    {"emeraldrapids", intel, 6, 0xcf},
    {"graniterapids", intel, 6, 0xad},
    {"bonnell", intel, 6, 0x1c},
    {"silvermont", intel, 6, 0x37},
    {"goldmont", intel, 6, 0x5c},
    {"tremont", intel, 6, 0x86},
    {"sierraforest", intel, 6, 0xaf},
    {"k8", amd, 0x0f, 0x05},
    {"amdfam10", amd, 0x10, 0x02},
    {"btver1", amd, 0x14, 0x01},
    {"btver2", amd, 0x16, 0x00},
    {"bdver1", amd, 0x15, 0x01},
    {"bdver2", amd, 0x15, 0x02},
    {"bdver3", amd, 0x15, 0x30},
    {"bdver4", amd, 0x15, 0x60},
    {"znver1", amd, 0x17, 0x01},
    {"znver2", amd, 0x17, 0x31},
    {"znver3", amd, 0x19, 0x01},
    {"znver4", amd, 0x19, 0x11},
    {"znver5", amd, 0x1a, 0x02},
};

static const struct identity *identity_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
        if (strcmp(identities[i].name, name) == 0)
            return &identities[i];
    return NULL;
}

/* A name that is not listed, often an alias, passes for its nearest relative. */
static const struct identity *identity_of(const struct processor *processor)
{
    const struct identity *identity = identity_named(processor->name);
    if (identity)
        return identity;
    if (g_regex_match_simple("^(k8|athlon|opteron)", processor->name, 0, 0))
        return identity_named("k8");
    identity = identity_named(processor->model);
    if (processor_has(processor, "sse4a") && (!identity || identity->vendor != amd))
        return identity_named("amdfam10");
    return identity ? identity : &identities[0];
}

static bool has_extension(const struct processor *processor, const struct identity *identity,
                          const struct x86_feature *extension)
{
    /* ERMS came with Ivy Bridge, as did F16C; LLVM lists it only from Haswell. */
    if (strcmp(extension->name, "erms") == 0 && identity->vendor == intel &&
        processor_has(processor, "f16c") && processor_has(processor, "fsgsbase"))
        return true;
    return processor_has(processor, extension->llvm) ||
           (extension->llvm_sign && processor_has(processor, extension->llvm_sign));
}

static bool all_have_extension(const struct processor *const *processors,
                               const struct x86_feature *extension)
{
    while (*processors && has_extension(*processors, identity_of(*processors), extension))
        processors++;
    return !*processors;
}

struct x86_cpu guest_x86_shared(const struct processor *const *processors)
{
    const struct identity *identity = identity_of(processors[0]);
    struct x86_cpu cpu = {.identity = {"", identity->family, identity->model, .stepping = 1}};
    g_strlcpy(cpu.identity.vendor, identity->vendor, sizeof cpu.identity.vendor);
    for (const struct x86_feature *at = x86_feature_table; at->name; at++)
        x86_features_set(&cpu.features, at, at->llvm && all_have_extension(processors, at));
    return cpu;
}

/* QEMU's named models ask for features that it warns of, and `max` grows with each release. So each
 * guest is built up from a plain `base`. */
static void build_up(const char *base, const struct processor *const *processors, GString *option,
                     GStrvBuilder *features)
{
    const struct identity *identity = identity_of(processors[0]);
    g_string_printf(option, "%s,vendor=%s,family=%u,model=%u,-svm,+rdtscp", base, identity->vendor,
                    identity->family, identity->model);
    for (const struct x86_feature *at = x86_feature_table; at->name; at++) {
        if (!at->llvm || at->reach > REACH_HINT)
            continue;
        bool is_present = all_have_extension(processors, at);
        g_string_append_printf(option, ",%c%s", is_present ? '+' : '-', at->qemu);
        if (is_present)
            g_strv_builder_add(features, at->name);
    }
    /* FSRM adds no instruction, but QEMU 7.2 would clear it, with a warning. */
    if (guests_all_have(processors, "fsrm"))
        g_string_append(option, ",check=off,x-force-features=on");
}

void guest_x86_64(const struct processor *const *processors, GString *option,
                  GStrvBuilder *features)
{
    build_up("qemu64", processors, option, features);
}

void guest_i386(const struct processor *const *processors, GString *option, GStrvBuilder *features)
{
    build_up("qemu32,+clflush,level=13", processors, option, features);
}
