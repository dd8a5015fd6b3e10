#include "machine/cpu/guest.h"

#include <string.h>

/* QEMU cannot switch most Arm extensions one by one. So a program gets the least of its named cores
 * that has all of the CPU's, and the rest are hidden. */
enum core {
    A57 = 1 << 0,
    N1 = 1 << 1,
    V1 = 1 << 2,
    N2 = 1 << 3,
    A64FX = 1 << 4,
    FROM_V1 = V1 | N2,
    FROM_N1 = N1 | FROM_V1,
    EVERY_CORE = A57 | FROM_N1 | A64FX,
};

static const char *const core_names[] = {
    [A57] = "cortex-a57", [N1] = "neoverse-n1", [V1] = "neoverse-v1",
    [N2] = "neoverse-n2", [A64FX] = "a64fx",
};

#define BIT(number) (UINT64_C(1) << (number))

/* The bits are those of Linux's arch/arm64/include/uapi/asm/hwcap.h. LLVM leaves out what a
 * licensee may omit, but chips nearly always have the cryptography that their core offers. */
static const struct extension {
    const char *name;
    const char *llvm;      /* NULL if no program is to see it */
    const char *llvm_sign; /* where LLVM omits it from CPUs that have it: what those do list */
    unsigned cores;        /* that have it in QEMU */
    struct hwcaps bits;    /* none if QEMU has a switch for it, or every CPU has it */
} extensions[] = {
    {"neon", "neon", NULL, EVERY_CORE, {0, 0}},
    {"crc32", "crc", NULL, EVERY_CORE, {BIT(7), 0}},
    {"aes", "aes", "neon", EVERY_CORE, {0, 0}},
    {"sha2", "sha2", "neon", EVERY_CORE, {0, 0}},
    {"lse", "lse", NULL, FROM_N1 | A64FX, {BIT(8), 0}},
    {"rdm", "rdm", NULL, FROM_N1 | A64FX, {BIT(12), 0}},
    {"fp16", "fullfp16", NULL, FROM_N1 | A64FX, {BIT(9) | BIT(10), 0}},
    {"dpb", "ccpp", NULL, FROM_N1 | A64FX, {BIT(16), 0}},
    {"dotprod", "dotprod", NULL, FROM_N1, {BIT(20), 0}},
    {"rcpc", "rcpc", NULL, FROM_N1, {BIT(15), 0}},
    {"rcpc2", "rcpc-immo", NULL, FROM_V1, {BIT(26), 0}},
    {"dpb2", "ccdp", NULL, FROM_V1, {0, BIT(0)}},
    {"flagm", "flagm", NULL, FROM_V1, {BIT(27), 0}},
    {"fp16fml", "fp16fml", NULL, FROM_V1, {BIT(23), 0}},
    {"fcma", "complxnum", NULL, FROM_V1 | A64FX, {BIT(14), 0}},
    {"jscvt", "jsconv", NULL, FROM_V1, {BIT(13), 0}},
    {"sha3", "sha3", "sve2", FROM_V1, {BIT(17), BIT(5)}},
    {"sha512", "sha3", "sve2", FROM_V1, {BIT(21), 0}},
    {"sm4", "sm4", "sve2", FROM_V1, {BIT(18) | BIT(19), BIT(6)}},
    {"i8mm", "i8mm", NULL, FROM_V1, {0, BIT(9) | BIT(13)}},
    {"bf16", "bf16", NULL, FROM_V1, {0, BIT(12) | BIT(14)}},
    {"rng", "rand", NULL, FROM_V1, {0, BIT(16)}},
    {"pauth", "pauth", NULL, FROM_V1, {0, 0}},
    {"sve", "sve", NULL, FROM_V1 | A64FX, {0, 0}},
    {"sve2", "sve2", NULL, N2, {0, BIT(1) | BIT(2) | BIT(3) | BIT(4) | BIT(5) | BIT(6)}},
    {"flagm2", "altnzcv", NULL, N2, {0, BIT(7)}},
    {"frint", "fptoint", NULL, N2, {0, BIT(8)}},
    {"sb", "sb", NULL, N2, {BIT(29), 0}},
    {"bti", "bti", NULL, N2, {0, BIT(17)}},
    /* Tags need memory that a chip must set aside, and the model has no cost for them. */
    {"mte", NULL, NULL, N2, {0, BIT(18) | BIT(22)}},
};

/* glibc and OpenSSL choose routines by MIDR_EL1. The parts are those by which LLVM recognises a
 * host (llvm/lib/TargetParser/Host.cpp). */
static const struct {
    const char *name;
    unsigned implementer, part;
} identities[] = {
    {"cortex-a34", 0x41, 0xd02},    {"cortex-a35", 0x41, 0xd04},    {"cortex-a53", 0x41, 0xd03},
    {"cortex-a55", 0x41, 0xd05},    {"cortex-a510", 0x41, 0xd46},   {"cortex-a520", 0x41, 0xd80},
    {"cortex-a520ae", 0x41, 0xd88}, {"cortex-a57", 0x41, 0xd07},    {"cortex-a65", 0x41, 0xd06},
    {"cortex-a65ae", 0x41, 0xd43},  {"cortex-a72", 0x41, 0xd08},    {"cortex-a73", 0x41, 0xd09},
    {"cortex-a75", 0x41, 0xd0a},    {"cortex-a76", 0x41, 0xd0b},    {"cortex-a76ae", 0x41, 0xd0e},
    {"cortex-a77", 0x41, 0xd0d},    {"cortex-a78", 0x41, 0xd41},    {"cortex-a78ae", 0x41, 0xd42},
    {"cortex-a78c", 0x41, 0xd4b},   {"cortex-a710", 0x41, 0xd47},   {"cortex-a715", 0x41, 0xd4d},
    {"cortex-a720", 0x41, 0xd81},   {"cortex-a720ae", 0x41, 0xd89}, {"cortex-a725", 0x41, 0xd87},
    {"cortex-x1", 0x41, 0xd44},     {"cortex-x1c", 0x41, 0xd4c},    {"cortex-x2", 0x41, 0xd48},
    {"cortex-x3", 0x41, 0xd4e},     {"cortex-x4", 0x41, 0xd82},     {"cortex-x925", 0x41, 0xd85},
    {"neoverse-e1", 0x41, 0xd4a},   {"neoverse-n1", 0x41, 0xd0c},   {"neoverse-n2", 0x41, 0xd49},
    {"neoverse-n3", 0x41, 0xd8e},   {"neoverse-v1", 0x41, 0xd40},   {"neoverse-v2", 0x41, 0xd4f},
    {"neoverse-v3", 0x41, 0xd84},   {"neoverse-v3ae", 0x41, 0xd83}, {"grace", 0x41, 0xd4f},
    {"thunderx2t99", 0x43, 0x0af},  {"thunderxt88", 0x43, 0x0a1},   {"a64fx", 0x46, 0x001},
    {"tsv110", 0x48, 0xd01},        {"carmel", 0x4e, 0x004},        {"falkor", 0x51, 0xc00},
    {"saphira", 0x51, 0xc01},       {"kryo", 0x51, 0x205},          {"oryon-1", 0x51, 0x001},
    {"apple-m1", 0x61, 0x023},      {"apple-m2", 0x61, 0x033},      {"apple-m3", 0x61, 0x049},
    {"ampere1", 0xc0, 0xac3},       {"ampere1a", 0xc0, 0xac4},      {"ampere1b", 0xc0, 0xac5},
    {"ampere1c", 0xc0, 0xac7},      {"c1-nano", 0x41, 0xd8a},       {"c1-premium", 0x41, 0xd90},
    {"c1-pro", 0x41, 0xd8b},        {"c1-ultra", 0x41, 0xd8c},      {"cortex-a320", 0x41, 0xd8f},
    {"cortex-r82", 0x41, 0xd15},    {"cortex-r82ae", 0x41, 0xd14},  {"fujitsu-monaka", 0x46, 0x003},
    {"olympus", 0x4e, 0x010},       {"cobalt-100", 0x6d, 0xd49},
};

static bool all_have(const struct processor *const *processors, const struct extension *extension)
{
    for (; extension->llvm && *processors; processors++)
        if (!processor_has(*processors, extension->llvm) &&
            !(extension->llvm_sign && processor_has(*processors, extension->llvm_sign)))
            return false;
    return extension->llvm != NULL;
}

static unsigned sve_bits(const struct processor *processor)
{
    if (!processor_has(processor, "sve"))
        return 0;
    if (strcmp(processor->name, "a64fx") == 0)
        return 512;
    bool is_v1 = strcmp(processor->name, "neoverse-v1") == 0 ||
                 strcmp(processor->name, "neoverse-512tvb") == 0;
    return is_v1 ? 256 : 128;
}

static enum core choose_core(const struct processor *const *processors, unsigned vector_bits)
{
    if (vector_bits > 128)
        return vector_bits == 512 ? A64FX : V1;
    unsigned cores = A57 | FROM_N1;
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (all_have(processors, &extensions[i]))
            cores &= extensions[i].cores;
    return cores & -cores;
}

static void set_switches(const struct processor *const *processors, unsigned vector_bits,
                         GString *option)
{
    /* The architected cipher is far slower to emulate, and programs cannot tell. */
    g_string_append(option,
                    guests_all_have(processors, "pauth") ? ",pauth-impdef=on" : ",pauth=off");
    if (vector_bits)
        g_string_append_printf(option, ",sve%u=on", vector_bits);
    else
        g_string_append(option, ",sve=off");
}

static void set_identity(const struct processor *processor, GString *option)
{
    for (size_t i = 0; i < G_N_ELEMENTS(identities); i++)
        if (strcmp(identities[i].name, processor->name) == 0)
            g_string_append_printf(option, ",midr=0x%02x0f%03x0", identities[i].implementer,
                                   identities[i].part);
}

void guest_aarch64(const struct processor *const *processors, GString *option,
                   GStrvBuilder *features)
{
    unsigned vector_bits = UINT_MAX;
    for (size_t i = 0; processors[i]; i++)
        vector_bits = MIN(vector_bits, sve_bits(processors[i]));
    enum core core = choose_core(processors, vector_bits);
    g_string_assign(option, core_names[core]);
    if (core & FROM_V1)
        set_switches(processors, vector_bits, option);
    set_identity(processors[0], option);

    const char *separator = "," GUEST_HIDE_ITEM;
    for (const struct extension *at = extensions; at < extensions + G_N_ELEMENTS(extensions);
         at++) {
        if (!(at->cores & core))
            continue;
        if (all_have(processors, at)) {
            g_strv_builder_add(features, at->name);
        } else if (at->bits.first || at->bits.second) {
            g_string_append_printf(option, "%s%s", separator, at->name);
            separator = GUEST_HIDE_SEPARATOR;
        }
    }
    g_autofree char *length = g_strdup_printf("sve%u", vector_bits);
    if (vector_bits)
        g_strv_builder_add(features, length);
}

struct hwcaps guest_aarch64_hwcaps(const char *extension)
{
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++)
        if (strcmp(extensions[i].name, extension) == 0)
            return extensions[i].bits;
    return (struct hwcaps){0};
}
