/* Prints what the processor says of itself: its identity, then a line of features. */
#include <stdio.h>

static void show(const char *name, unsigned long is_present)
{
    if (is_present)
        printf("%s ", name);
}

#ifdef __x86_64__
#include <cpuid.h>

struct leaf {
    unsigned a, b, c, d;
};

static struct leaf ask(unsigned number, unsigned part)
{
    struct leaf leaf = {0};
    __get_cpuid_count(number, part, &leaf.a, &leaf.b, &leaf.c, &leaf.d);
    return leaf;
}

int main(void)
{
    struct leaf vendor = ask(0, 0);
    struct leaf basic = ask(1, 0);
    struct leaf newer = ask(7, 0);
    struct leaf amd = ask(0x80000001, 0);
    printf("%.4s%.4s%.4s %x %x\n", (char *)&vendor.b, (char *)&vendor.d, (char *)&vendor.c,
           (basic.a >> 8 & 0xf) + (basic.a >> 20 & 0xff),
           (basic.a >> 4 & 0xf) | (basic.a >> 12 & 0xf0));
    show("sse3", basic.c & bit_SSE3);
    show("ssse3", basic.c & bit_SSSE3);
    show("sse4.1", basic.c & bit_SSE4_1);
    show("sse4.2", basic.c & bit_SSE4_2);
    show("cx16", basic.c & bit_CMPXCHG16B);
    show("popcnt", basic.c & bit_POPCNT);
    show("pclmul", basic.c & bit_PCLMUL);
    show("aes", basic.c & bit_AES);
    show("xsave", basic.c & bit_OSXSAVE);
    show("avx", basic.c & bit_AVX);
    show("f16c", basic.c & bit_F16C);
    show("rdrand", basic.c & bit_RDRND);
    show("fma", basic.c & bit_FMA);
    show("movbe", basic.c & bit_MOVBE);
    show("fsgsbase", newer.b & bit_FSGSBASE);
    show("avx2", newer.b & bit_AVX2);
    show("avx512f", newer.b & bit_AVX512F);
    show("sha", newer.b & bit_SHA);
    show("bmi1", newer.b & bit_BMI);
    show("bmi2", newer.b & bit_BMI2);
    show("adx", newer.b & bit_ADX);
    show("clflushopt", newer.b & bit_CLFLUSHOPT);
    show("clwb", newer.b & bit_CLWB);
    show("erms", newer.b & 1U << 9);
    show("fsrm", newer.d & 1U << 4);
    show("xsaveopt", ask(13, 1).a & bit_XSAVEOPT);
    show("sse4a", amd.c & bit_SSE4a);
    show("lahf", amd.c & bit_LAHF_LM);
    show("lzcnt", amd.c & bit_LZCNT);
    puts("");
}
#else
#include <sys/auxv.h>
#include <sys/prctl.h>

int main(void)
{
    unsigned long first = getauxval(AT_HWCAP);
    unsigned long second = getauxval(AT_HWCAP2);
    unsigned long identity;
    __asm__("mrs %0, midr_el1" : "=r"(identity));
    printf("%lx %lx\n", identity >> 24, identity >> 4 & 0xfff);
    show("neon", first & HWCAP_ASIMD);
    show("crc32", first & HWCAP_CRC32);
    show("aes", first & HWCAP_AES);
    show("sha2", first & HWCAP_SHA2);
    show("lse", first & HWCAP_ATOMICS);
    show("rdm", first & HWCAP_ASIMDRDM);
    show("fp16", first & HWCAP_ASIMDHP);
    show("dotprod", first & HWCAP_ASIMDDP);
    show("rcpc", first & HWCAP_LRCPC);
    show("fp16fml", first & HWCAP_ASIMDFHM);
    show("fcma", first & HWCAP_FCMA);
    show("jscvt", first & HWCAP_JSCVT);
    show("sha3", first & HWCAP_SHA3);
    show("sha512", first & HWCAP_SHA512);
    show("sm4", first & HWCAP_SM4);
    show("pauth", first & HWCAP_PACA);
    show("sve", first & HWCAP_SVE);
    show("sve2", second & HWCAP2_SVE2);
    show("i8mm", second & HWCAP2_I8MM);
    show("bf16", second & HWCAP2_BF16);
    show("bti", second & HWCAP2_BTI);
    show("dpb", first & HWCAP_DCPOP);
    show("dpb2", second & HWCAP2_DCPODP);
    show("rcpc2", first & HWCAP_ILRCPC);
    show("flagm", first & HWCAP_FLAGM);
    show("flagm2", second & HWCAP2_FLAGM2);
    show("frint", second & HWCAP2_FRINT);
    show("sb", first & HWCAP_SB);
    show("rng", second & HWCAP2_RNG);
    show("mte", second & HWCAP2_MTE);
    show("sme", second & 1UL << 23);
    if (first & HWCAP_SVE)
        printf("sve%d", 8 * (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK));
    puts("");
}
#endif
