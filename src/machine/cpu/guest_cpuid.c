#include "machine/cpu/guest_cpuid.h"

#include <glib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define EXTENDED(leaf) (CPUID_EXTENDED_LEAVES + (leaf))
#define HYPERVISOR_BIT (UINT32_C(1) << 31)

enum {
    OSXSAVE_BIT = 1 << 27,
    BASIC_EDX = 0x078bfbfd,    /* up to SSE2 */
    AMD_COPIES = 0x0183f3ff,   /* those of it that AMD repeats among the extended features */
    EXTENDED_EDX = 0x20100800, /* long mode, NX and syscall */
    CLFLUSH_64_BYTES = 8 << 8,

    XCR0_SSE = 0x03,
    XCR0_AVX = 0x04,
    XCR0_AVX512 = 0xe0,
    AVX_COMPONENT = 2,
    LEGACY_AND_HEADER_BYTES = 576,
    /* Intel leaves a gap for MPX and AMD none. The larger size is safe on both, and keeps the
     * dynamic linker's stack in one place. */
    AVX512_STANDARD_BYTES = 2688,
};

static const uint32_t component_bytes[XSAVE_COMPONENT_COUNT] = {
    [AVX_COMPONENT] = 256, [5] = 64, [6] = 512, [7] = 1024};

/* The caches are QEMU's for every CPU: by them glibc picks its thresholds for copying, and a change
 * to the model's sizes is not to change the code that runs. */
static const struct cpuid_row common_rows[] = {
    {5, CPUID_ANY_SUBLEAF, {0, 0, 3, 0}},
    {CPUID_TOPOLOGY, 0, {0, 1, 0x100, 0}},
    {CPUID_TOPOLOGY, 1, {0, 1, 0x201, 0}},
    {EXTENDED(5), CPUID_ANY_SUBLEAF, {0x01ff01ff, 0x01ff01ff, 0x40020140, 0x40020140}},
    {EXTENDED(6), CPUID_ANY_SUBLEAF, {0, 0x42004200, 0x02008140, 0x00808140}},
    {EXTENDED(8), CPUID_ANY_SUBLEAF, {0x3028, 0, 0, 0}},
};

static const struct cpuid_row intel_cache_rows[] = {
    {2, CPUID_ANY_SUBLEAF, {1, 0, 0x4d, 0x002c307d}}, {4, 0, {0x121, 0x01c0003f, 0x003f, 1}},
    {4, 1, {0x122, 0x01c0003f, 0x003f, 1}},           {4, 2, {0x143, 0x03c0003f, 0x0fff, 1}},
    {4, 3, {0x163, 0x03c0003f, 0x3fff, 6}},
};

static void add(struct cpuid_table *table, uint32_t leaf, uint32_t subleaf,
                struct cpuid_answer answer)
{
    g_assert(table->count < CPUID_MAX_ROWS);
    table->rows[table->count++] = (struct cpuid_row){leaf, subleaf, answer};
}

static void add_whole(struct cpuid_table *table, uint32_t leaf, struct cpuid_answer answer)
{
    add(table, leaf, CPUID_ANY_SUBLEAF, answer);
}

static void add_rows(struct cpuid_table *table, const struct cpuid_row *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add(table, rows[i].leaf, rows[i].subleaf, rows[i].answer);
}

static uint32_t letters(const char *text, unsigned word)
{
    uint32_t result;
    memcpy(&result, text + word * sizeof result, sizeof result);
    return GUINT32_FROM_LE(result);
}

static void add_names(struct cpuid_table *table, const char *vendor)
{
    static const char hypervisor[] = "TCGTCGTCGTCG", brand[32] = "QEMU Virtual CPU version 2.5+";
    struct cpuid_answer first = {CPUID_XSAVE, letters(vendor, 0), letters(vendor, 2),
                                 letters(vendor, 1)};
    add_whole(table, 0, first);
    first.eax = EXTENDED(0xa);
    add_whole(table, EXTENDED(0), first);
    add_whole(table, CPUID_HYPERVISOR_LEAVES,
              (struct cpuid_answer){CPUID_HYPERVISOR_LEAVES + 1, letters(hypervisor, 0),
                                    letters(hypervisor, 1), letters(hypervisor, 2)});
    for (unsigned i = 0; i < sizeof brand / sizeof first; i++)
        add_whole(table, EXTENDED(2 + i),
                  (struct cpuid_answer){letters(brand, 4 * i), letters(brand, 4 * i + 1),
                                        letters(brand, 4 * i + 2), letters(brand, 4 * i + 3)});
}

static uint32_t signature_of(const struct x86_identity *identity)
{
    unsigned family = MIN(identity->family, 0xf);
    return (identity->family - family) << 20 | identity->model >> 4 << 16 | family << 8 |
           (identity->model & 0xf) << 4 | identity->stepping;
}

static void add_features(struct cpuid_table *table, const struct x86_cpu *cpu, bool is_amd)
{
    const uint32_t *words = cpu->features.words;
    uint32_t signature = signature_of(&cpu->identity);
    uint32_t enabled = x86_features_have_named(&cpu->features, "xsave") ? OSXSAVE_BIT : 0;
    add_whole(table, 1,
              (struct cpuid_answer){signature, CLFLUSH_64_BYTES,
                                    words[WORD_1_ECX] | enabled | HYPERVISOR_BIT, BASIC_EDX});
    add(table, 7, 0,
        (struct cpuid_answer){words[WORD_7_1_EAX] || words[WORD_7_1_EDX], words[WORD_7_EBX],
                              words[WORD_7_ECX], words[WORD_7_EDX]});
    add(table, 7, 1, (struct cpuid_answer){words[WORD_7_1_EAX], 0, 0, words[WORD_7_1_EDX]});
    add_whole(table, EXTENDED(1),
              (struct cpuid_answer){signature, 0, words[WORD_EXTENDED_ECX],
                                    words[WORD_EXTENDED_EDX] | EXTENDED_EDX |
                                        (is_amd ? BASIC_EDX & AMD_COPIES : 0)});
    if (x86_features_have_named(&cpu->features, "svm"))
        add_whole(table, EXTENDED(0xa), (struct cpuid_answer){1, 0x10, 0, 0});
}

static void add_xsave(struct cpuid_table *table, const struct x86_features *features,
                      const struct x86_host *host)
{
    if (x86_features_have_named(features, "avx"))
        table->xcr0 |= XCR0_AVX | (x86_features_have_named(features, "avx512f") ? XCR0_AVX512 : 0);
    uint32_t compact_bytes = LEGACY_AND_HEADER_BYTES;
    for (unsigned i = AVX_COMPONENT; i < XSAVE_COMPONENT_COUNT; i++) {
        if (!(table->xcr0 >> i & 1))
            continue;
        uint32_t offset = i == AVX_COMPONENT ? LEGACY_AND_HEADER_BYTES : host->xsave_offsets[i];
        add(table, CPUID_XSAVE, i, (struct cpuid_answer){component_bytes[i], offset, 0, 0});
        compact_bytes += component_bytes[i];
    }
    table->xsave_bytes = table->xcr0 & XCR0_AVX512 ? AVX512_STANDARD_BYTES : compact_bytes;
    add(table, CPUID_XSAVE, 0,
        (struct cpuid_answer){table->xcr0, table->xsave_bytes, table->xsave_bytes, 0});
    add(table, CPUID_XSAVE, 1,
        (struct cpuid_answer){features->words[WORD_D_1_EAX], compact_bytes, 0, 0});
}

void guest_cpuid_fill(struct cpuid_table *table, const struct x86_cpu *cpu,
                      const struct x86_host *host)
{
    *table = (struct cpuid_table){.xcr0 = XCR0_SSE, .xsave_bytes = LEGACY_AND_HEADER_BYTES};
    bool is_amd = g_str_equal(cpu->identity.vendor, X86_AMD);
    add_names(table, cpu->identity.vendor);
    add_features(table, cpu, is_amd);
    add_rows(table, common_rows, G_N_ELEMENTS(common_rows));
    if (!is_amd)
        add_rows(table, intel_cache_rows, G_N_ELEMENTS(intel_cache_rows));
    if (x86_features_have_named(&cpu->features, "xsave"))
        add_xsave(table, &cpu->features, host);
}

#ifdef __x86_64__
static struct cpuid_answer ask(uint32_t leaf, uint32_t subleaf)
{
    struct cpuid_answer answer = {0};
    __get_cpuid_count(leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
    return answer;
}

static struct x86_identity identity_of(struct cpuid_answer names, uint32_t signature)
{
    struct x86_identity identity = {.family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff),
                                    .model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0),
                                    .stepping = signature & 0xf};
    const uint32_t vendor[] = {names.ebx, names.edx, names.ecx};
    memcpy(identity.vendor, vendor, sizeof vendor);
    return identity;
}

static void drop_disabled(struct x86_features *features)
{
    uint32_t xcr0 = 0;
    if (features->words[WORD_1_ECX] & OSXSAVE_BIT)
        __asm__("xgetbv" : "=a"(xcr0) : "c"(0) : "rdx");
    for (const struct x86_feature *at = x86_feature_table; at->name; at++) {
        static const char *const others_of_avx[] = {"f16c", "fma",        "fma4", "xop",
                                                    "vaes", "vpclmulqdq", NULL};
        uint32_t needs = 0;
        if (g_str_has_prefix(at->name, "avx512"))
            needs = XCR0_AVX | XCR0_AVX512;
        else if (g_str_has_prefix(at->name, "avx") || g_strv_contains(others_of_avx, at->name))
            needs = XCR0_AVX;
        else if (g_str_has_prefix(at->name, "xsave"))
            needs = XCR0_SSE;
        if (needs & ~xcr0)
            x86_features_set(features, at, false);
    }
}

struct x86_host x86_host_read(void)
{
    struct cpuid_answer basic = ask(1, 0), seventh = ask(7, 0), extended = ask(EXTENDED(1), 0);
    struct cpuid_answer later = seventh.eax ? ask(7, 1) : (struct cpuid_answer){0};
    struct x86_host host = {.cpu.identity = identity_of(ask(0, 0), basic.eax),
                            .cpu.features.words = {[WORD_1_ECX] = basic.ecx,
                                                   [WORD_7_EBX] = seventh.ebx,
                                                   [WORD_7_ECX] = seventh.ecx,
                                                   [WORD_7_EDX] = seventh.edx,
                                                   [WORD_7_1_EAX] = later.eax,
                                                   [WORD_7_1_EDX] = later.edx,
                                                   [WORD_D_1_EAX] = ask(CPUID_XSAVE, 1).eax,
                                                   [WORD_EXTENDED_ECX] = extended.ecx,
                                                   [WORD_EXTENDED_EDX] = extended.edx}};
    drop_disabled(&host.cpu.features);
    for (unsigned i = 0; i < XSAVE_COMPONENT_COUNT; i++)
        if (XCR0_AVX512 >> i & 1)
            host.xsave_offsets[i] = ask(CPUID_XSAVE, i).ebx;
    return host;
}
#else
struct x86_host x86_host_read(void)
{
    return (struct x86_host){0};
}
#endif
