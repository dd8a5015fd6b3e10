#include "cpu/guest.h"

#include <string.h>

/* QEMU cannot switch most Arm extensions one by one, so the choice is among three of its cores. */
enum level {
    ARMV8_0,
    ARMV8_2,
    EVERYTHING,
};

static const char *const qemu_cores[] = {
    [ARMV8_0] = "cortex-a57",
    [ARMV8_2] = "neoverse-n1",
    [EVERYTHING] = "max",
};

static const struct {
    const char *name;
    const char *llvm;
    enum level level; /* the least that has it */
} extensions[] = {
    {"neon", "neon", ARMV8_0},         {"crc32", "crc", ARMV8_0},
    {"aes", "aes", ARMV8_0},           {"sha2", "sha2", ARMV8_0},
    {"lse", "lse", ARMV8_2},           {"rdm", "rdm", ARMV8_2},
    {"fp16", "fullfp16", ARMV8_2},     {"dotprod", "dotprod", ARMV8_2},
    {"rcpc", "rcpc", ARMV8_2},         {"fp16fml", "fp16fml", EVERYTHING},
    {"fcma", "complxnum", EVERYTHING}, {"jscvt", "jsconv", EVERYTHING},
    {"sha3", "sha3", EVERYTHING},      {"sha512", "sha3", EVERYTHING},
    {"sm4", "sm4", EVERYTHING},        {"i8mm", "i8mm", EVERYTHING},
    {"bf16", "bf16", EVERYTHING},      {"bti", "bti", EVERYTHING},
    {"mte", "mte", EVERYTHING},
};

/* glibc and OpenSSL choose routines by MIDR_EL1. The parts are those by which LLVM recognises a
 * host (llvm/lib/TargetParser/Host.cpp). */
static const struct {
    const char *name;
    unsigned implementer, part;
} identities[] = {
    {"cortex-a35", 0x41, 0xd04},  {"cortex-a53", 0x41, 0xd03},  {"cortex-a55", 0x41, 0xd05},
    {"cortex-a510", 0x41, 0xd46}, {"cortex-a520", 0x41, 0xd80}, {"cortex-a57", 0x41, 0xd07},
    {"cortex-a72", 0x41, 0xd08},  {"cortex-a73", 0x41, 0xd09},  {"cortex-a75", 0x41, 0xd0a},
    {"cortex-a76", 0x41, 0xd0b},  {"cortex-a77", 0x41, 0xd0d},  {"cortex-a78", 0x41, 0xd41},
    {"cortex-a710", 0x41, 0xd47}, {"cortex-a715", 0x41, 0xd4d}, {"cortex-a720", 0x41, 0xd81},
    {"cortex-x1", 0x41, 0xd44},   {"cortex-x2", 0x41, 0xd48},   {"cortex-x3", 0x41, 0xd4e},
    {"cortex-x4", 0x41, 0xd82},   {"neoverse-n1", 0x41, 0xd0c}, {"neoverse-n2", 0x41, 0xd49},
    {"neoverse-n3", 0x41, 0xd8e}, {"neoverse-v1", 0x41, 0xd40}, {"neoverse-v2", 0x41, 0xd4f},
    {"neoverse-v3", 0x41, 0xd84}, {"apple-m1", 0x61, 0x023},
};

static enum level level_of(const struct processor *processor)
{
    if (processor_has(processor, "sve") || processor_has(processor, "pauth"))
        return EVERYTHING;
    enum level level = ARMV8_0;
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (extensions[i].level > level && processor_has(processor, extensions[i].llvm))
            level = extensions[i].level;
    return level;
}

static unsigned sve_bits(const struct processor *processor)
{
    if (strcmp(processor->name, "a64fx") == 0)
        return 512;
    bool is_v1 = strcmp(processor->name, "neoverse-v1") == 0 ||
                 strcmp(processor->name, "neoverse-512tvb") == 0;
    return is_v1 ? 256 : 128;
}

static void set_switches(const struct processor *const *processors, GString *option,
                         GStrvBuilder *features)
{
    g_string_append(option, ",sme=off");
    if (guests_all_have(processors, "pauth")) {
        /* The architected cipher is far slower to emulate, and programs cannot tell. */
        g_string_append(option, ",pauth-impdef=on");
        g_strv_builder_add(features, "pauth");
    } else {
        g_string_append(option, ",pauth=off");
    }
    if (guests_all_have(processors, "sve")) {
        unsigned bits = UINT_MAX;
        for (size_t i = 0; processors[i]; i++)
            bits = MIN(bits, sve_bits(processors[i]));
        g_autofree char *length = g_strdup_printf("sve%u", bits);
        g_string_append_printf(option, ",sve-max-vq=%u", bits / 128);
        g_strv_builder_add_many(features, "sve", "sve2", length, NULL);
    } else {
        g_string_append(option, ",sve=off");
    }
}

void guest_aarch64(const struct processor *const *processors, GString *option,
                   GStrvBuilder *features)
{
    enum level level = EVERYTHING;
    for (size_t i = 0; processors[i]; i++)
        level = MIN(level, level_of(processors[i]));
    g_string_assign(option, qemu_cores[level]);
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (extensions[i].level <= level)
            g_strv_builder_add(features, extensions[i].name);
    if (level == EVERYTHING)
        set_switches(processors, option, features);
    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
        if (strcmp(identities[i].name, processors[0]->name) == 0)
            g_string_append_printf(option, ",midr=0x%02x0f%03x0", identities[i].implementer,
                                   identities[i].part);
}
