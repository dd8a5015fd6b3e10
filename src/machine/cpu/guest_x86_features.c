#include "machine/cpu/guest_x86_features.h"

#include <string.h>

/* The bits are those of Intel's manual, volume 2, under CPUID, and of AMD's, volume 3. The order is
 * that of the guest's option, which is part of a CPU's digest. */
const struct x86_feature x86_feature_table[] = {
    {"sse3", "pni", "sse3", NULL, WORD_1_ECX, 0, REACH_PORTABLE},
    {"ssse3", "ssse3", "ssse3", NULL, WORD_1_ECX, 9, REACH_PORTABLE},
    {"sse4.1", "sse4.1", "sse4.1", NULL, WORD_1_ECX, 19, REACH_PORTABLE},
    {"sse4.2", "sse4.2", "sse4.2", NULL, WORD_1_ECX, 20, REACH_PORTABLE},
    {"sse4a", "sse4a", "sse4a", NULL, WORD_EXTENDED_ECX, 6, REACH_PORTABLE},
    {"cx16", "cx16", "cx16", NULL, WORD_1_ECX, 13, REACH_PORTABLE},
    {"lahf", "lahf-lm", "sahf", NULL, WORD_EXTENDED_ECX, 0, REACH_PORTABLE},
    {"popcnt", "popcnt", "popcnt", NULL, WORD_1_ECX, 23, REACH_PORTABLE},
    {"pclmul", "pclmulqdq", "pclmul", NULL, WORD_1_ECX, 1, REACH_PORTABLE},
    {"aes", "aes", "aes", "pclmul", WORD_1_ECX, 25, REACH_PORTABLE},
    {"xsave", "xsave", "xsave", "avx", WORD_1_ECX, 26, REACH_PORTABLE},
    {"xsaveopt", "xsaveopt", "xsaveopt", NULL, WORD_D_1_EAX, 0, REACH_PORTABLE},
    {"avx", "avx", "avx", NULL, WORD_1_ECX, 28, REACH_PORTABLE},
    {"f16c", "f16c", "f16c", NULL, WORD_1_ECX, 29, REACH_PORTABLE},
    {"rdrand", "rdrand", "rdrnd", NULL, WORD_1_ECX, 30, REACH_PORTABLE},
    {"fsgsbase", "fsgsbase", "fsgsbase", NULL, WORD_7_EBX, 0, REACH_PORTABLE},
    {"avx2", "avx2", "avx2", NULL, WORD_7_EBX, 5, REACH_PORTABLE},
    {"fma", "fma", "fma", NULL, WORD_1_ECX, 12, REACH_PORTABLE},
    {"bmi1", "bmi1", "bmi", NULL, WORD_7_EBX, 3, REACH_PORTABLE},
    {"bmi2", "bmi2", "bmi2", NULL, WORD_7_EBX, 8, REACH_PORTABLE},
    {"lzcnt", "abm", "lzcnt", NULL, WORD_EXTENDED_ECX, 5, REACH_PORTABLE},
    {"movbe", "movbe", "movbe", NULL, WORD_1_ECX, 22, REACH_PORTABLE},
    {"adx", "adx", "adx", NULL, WORD_7_EBX, 19, REACH_PORTABLE},
    {"clflushopt", "clflushopt", "clflushopt", NULL, WORD_7_EBX, 23, REACH_PORTABLE},
    {"clwb", "clwb", "clwb", NULL, WORD_7_EBX, 24, REACH_PORTABLE},
    {"erms", "erms", "ermsb", "fsrm", WORD_7_EBX, 9, REACH_HINT},
    {"fsrm", "fsrm", "fsrm", NULL, WORD_7_EDX, 4, REACH_HINT},
    {"rdtscp", "rdtscp", NULL, NULL, WORD_EXTENDED_EDX, 27, REACH_PORTABLE},
    {"svm", "svm", NULL, NULL, WORD_EXTENDED_ECX, 2, REACH_HINT},

    /* QEMU 7.2 lacks these, or as with VAES computes them wrongly. */
    {"avx512f", "avx512f", "avx512f", NULL, WORD_7_EBX, 16, REACH_NATIVE},
    {"avx512cd", "avx512cd", "avx512cd", NULL, WORD_7_EBX, 28, REACH_NATIVE},
    {"avx512dq", "avx512dq", "avx512dq", NULL, WORD_7_EBX, 17, REACH_NATIVE},
    {"avx512bw", "avx512bw", "avx512bw", NULL, WORD_7_EBX, 30, REACH_NATIVE},
    {"avx512vl", "avx512vl", "avx512vl", NULL, WORD_7_EBX, 31, REACH_NATIVE},
    {"avx512ifma", "avx512ifma", "avx512ifma", NULL, WORD_7_EBX, 21, REACH_NATIVE},
    {"avx512vbmi", "avx512vbmi", "avx512vbmi", NULL, WORD_7_ECX, 1, REACH_NATIVE},
    {"avx512vbmi2", "avx512vbmi2", "avx512vbmi2", NULL, WORD_7_ECX, 6, REACH_NATIVE},
    {"avx512vnni", "avx512vnni", "avx512vnni", NULL, WORD_7_ECX, 11, REACH_NATIVE},
    {"avx512bitalg", "avx512bitalg", "avx512bitalg", NULL, WORD_7_ECX, 12, REACH_NATIVE},
    {"avx512vpopcntdq", "avx512-vpopcntdq", "avx512vpopcntdq", NULL, WORD_7_ECX, 14, REACH_NATIVE},
    {"avx512vp2intersect", "avx512-vp2intersect", "avx512vp2intersect", NULL, WORD_7_EDX, 8,
     REACH_NATIVE},
    {"avx512bf16", "avx512-bf16", "avx512bf16", NULL, WORD_7_1_EAX, 5, REACH_NATIVE},
    {"avx512fp16", "avx512-fp16", "avx512fp16", NULL, WORD_7_EDX, 23, REACH_NATIVE},
    {"avxvnni", "avx-vnni", "avxvnni", NULL, WORD_7_1_EAX, 4, REACH_NATIVE},
    {"sha", "sha-ni", "sha", NULL, WORD_7_EBX, 29, REACH_NATIVE},
    {"gfni", "gfni", "gfni", NULL, WORD_7_ECX, 8, REACH_NATIVE},
    {"vaes", "vaes", "vaes", NULL, WORD_7_ECX, 9, REACH_NATIVE},
    {"vpclmulqdq", "vpclmulqdq", "vpclmulqdq", NULL, WORD_7_ECX, 10, REACH_NATIVE},
    {"rdseed", "rdseed", "rdseed", NULL, WORD_7_EBX, 18, REACH_NATIVE},
    {"rdpid", "rdpid", "rdpid", NULL, WORD_7_ECX, 22, REACH_NATIVE},
    {"xsavec", "xsavec", "xsavec", NULL, WORD_D_1_EAX, 1, REACH_NATIVE},
    {"prefetchw", "3dnowprefetch", "prfchw", NULL, WORD_EXTENDED_ECX, 8, REACH_NATIVE},
    {"cldemote", "cldemote", "cldemote", NULL, WORD_7_ECX, 25, REACH_NATIVE},
    {"movdiri", "movdiri", "movdiri", NULL, WORD_7_ECX, 27, REACH_NATIVE},
    {"movdir64b", "movdir64b", "movdir64b", NULL, WORD_7_ECX, 28, REACH_NATIVE},
    {"serialize", "serialize", "serialize", NULL, WORD_7_EDX, 14, REACH_NATIVE},
    {"fma4", "fma4", "fma4", NULL, WORD_EXTENDED_ECX, 16, REACH_NATIVE},
    {"xop", "xop", "xop", NULL, WORD_EXTENDED_ECX, 11, REACH_NATIVE},
    {"tbm", "tbm", "tbm", NULL, WORD_EXTENDED_ECX, 21, REACH_NATIVE},

    /* These are newer than Zydis 4.0, with which the translator decodes. */
    {"avxifma", "avx-ifma", "avxifma", NULL, WORD_7_1_EAX, 23, REACH_NONE},
    {"avxneconvert", "avx-ne-convert", "avxneconvert", NULL, WORD_7_1_EDX, 5, REACH_NONE},
    {"avxvnniint8", "avx-vnni-int8", "avxvnniint8", NULL, WORD_7_1_EDX, 4, REACH_NONE},
    {"avxvnniint16", "avx-vnni-int16", "avxvnniint16", NULL, WORD_7_1_EDX, 10, REACH_NONE},
    {"sha512", "sha512", "sha512", NULL, WORD_7_1_EAX, 0, REACH_NONE},
    {"sm3", "sm3", "sm3", NULL, WORD_7_1_EAX, 1, REACH_NONE},
    {"sm4", "sm4", "sm4", NULL, WORD_7_1_EAX, 2, REACH_NONE},
    {"cmpccxadd", "cmpccxadd", "cmpccxadd", NULL, WORD_7_1_EAX, 7, REACH_NONE},
    {"avx10", "avx10", "avx10.2", NULL, WORD_7_1_EDX, 19, REACH_NONE},
    {"apx", "apxf", "egpr", NULL, WORD_7_1_EDX, 21, REACH_NONE},

    /* These bring state or control flow that the translator does not follow. */
    {"amx", "amx-tile", "amx-tile", NULL, WORD_7_EDX, 24, REACH_NONE},
    {"amx-int8", "amx-int8", NULL, NULL, WORD_7_EDX, 25, REACH_NONE},
    {"amx-bf16", "amx-bf16", NULL, NULL, WORD_7_EDX, 22, REACH_NONE},
    {"waitpkg", "waitpkg", "waitpkg", NULL, WORD_7_ECX, 5, REACH_NONE},
    {"hle", "hle", NULL, NULL, WORD_7_EBX, 4, REACH_NONE},
    {"rtm", "rtm", NULL, NULL, WORD_7_EBX, 11, REACH_NONE},
    {"mpx", "mpx", NULL, NULL, WORD_7_EBX, 14, REACH_NONE},
    {"pku", "pku", NULL, NULL, WORD_7_ECX, 3, REACH_NONE},
    {"xsaves", "xsaves", NULL, NULL, WORD_D_1_EAX, 3, REACH_NONE},
    {0},
};

const struct x86_feature *x86_feature_named(const char *name)
{
    for (const struct x86_feature *feature = x86_feature_table; feature->name; feature++)
        if (strcmp(feature->name, name) == 0 || strcmp(feature->qemu, name) == 0)
            return feature;
    return NULL;
}

bool x86_features_have(const struct x86_features *features, const struct x86_feature *feature)
{
    return features->words[feature->word] >> feature->bit & 1;
}

bool x86_features_have_named(const struct x86_features *features, const char *name)
{
    return x86_features_have(features, x86_feature_named(name));
}

void x86_features_set(struct x86_features *features, const struct x86_feature *feature, bool is_on)
{
    features->words[feature->word] &= ~(UINT32_C(1) << feature->bit);
    features->words[feature->word] |= (uint32_t)is_on << feature->bit;
}
