/* Left out are the instructions that older CPUs run as something harmless, such as tzcnt, prefetchw
 * and endbr64, and those that only a kernel may use. */
#include "machine/isa/extensions.h"
#include "machine/isa/x86.h"

enum encoding_kind {
    LEGACY = 1 << 0,
    VEX = 1 << 1,
    EVEX = 1 << 2,
    XOP = 1 << 3,
    REX2 = 1 << 4,
    ANY = LEGACY | VEX | EVEX | XOP | REX2,
};

#define BIT_MANIPULATION "ANDN32* ANDN64* BEXTR32* BEXTR64* BLSI32* BLSI64* BLSMSK* BLSR*"
#define BIT_MANIPULATION_2 "BZHI* MULX* PDEP* PEXT32* PEXT64* RORX* SARX* SHLX* SHRX*"
#define TRAILING_BITS "BEXTRI* BLC* BLSFILL* BLSIC* T1MSKC* TZMSK*"
#define FOUR_OPERANDS "VF*PS4* VF*PD4* VF*SS4* VF*SD4*"
#define TILES "T* LDTILECFG* STTILECFG*"

/* An instruction needs every extension whose row it matches. */
static const struct extension {
    const char *feature;
    unsigned encodings;
    const char *opcodes, *exceptions;
} extensions[] = {
    {"sse3", LEGACY, "ADDSUBP* HADDP* HSUBP* LDDQU* MOV*DUP* ISTT_*", ""},
    {"ssse3", LEGACY, "*PABS* *PALIGNR* *PHADD* *PHSUB* *PMADDUBSW* *PMULHRSW* *PSHUFB* *PSIGN*",
     ""},
    {"sse4.1", LEGACY,
     "BLEND* DPP* EXTRACTPS* INSERTPS* MOVNTDQA* MPSADBW* PACKUSDW* PBLEND* PCMPEQQ* PEXTRB* "
     "PEXTRD* PEXTRQ* PEXTRWm* PEXTRW*REV PHMINPOSUW* PINSRB* PINSRD* PINSRQ* PM*SBr* PMAXSD* "
     "PMINSD* PMAXUD* PMINUD* PMAXUW* PMINUW* PMOVSX* PMOVZX* PMULDQ* PMULLD* PTEST* ROUND*",
     "PMOVMSKB*"},
    {"sse4.2", LEGACY, "CRC32* PCMP*STR* PCMPGTQ*", ""},
    {"sse4a", LEGACY, "EXTRQ* INSERTQ* MOVNTSD MOVNTSS", ""},
    {"3dnow", LEGACY, "FEMMS PAVGUSB* PF* PI2F* PMULHRW* PSWAPD*", ""},
    {"popcnt", ANY, "POPCNT*", ""},
    {"lzcnt", ANY, "LZCNT*", ""},
    {"movbe", ANY, "MOVBE*", ""},
    {"cx16", ANY, "CMPXCHG16B", ""},
    {"adx", ANY, "ADCX* ADOX*", ""},
    {"bmi", ANY, BIT_MANIPULATION, ""},
    {"bmi2", ANY, BIT_MANIPULATION_2, ""},
    {"tbm", XOP, TRAILING_BITS, ""},
    {"lwp", XOP, "*LWP*", ""},
    {"xop", XOP, "V*", ""},
    {"xop", VEX, "VPERMIL2*", ""},
    {"aes", ANY, "AES* VAES*", "*KL"},
    {"kl", ANY, "AES*KL ENCODEKEY*", ""},
    {"vaes", VEX | EVEX, "VAES*Y* VAES*Z*", "VAESKEY*"},
    {"pclmul", ANY, "*PCLMULQDQ*", ""},
    {"vpclmulqdq", VEX | EVEX, "VPCLMULQDQY* VPCLMULQDQZ*", ""},
    {"gfni", ANY, "*GF2P8*", ""},
    {"sha", ANY, "SHA1* SHA256*", ""},
    {"sha512", ANY, "VSHA512*", ""},
    {"sm3", ANY, "VSM3*", ""},
    {"sm4", ANY, "VSM4*", ""},
    {"rdrnd", ANY, "RDRAND*", ""},
    {"rdseed", ANY, "RDSEED*", ""},
    {"rdpid", ANY, "RDPID*", ""},
    {"rdpru", ANY, "RDPRU", ""},
    {"fsgsbase", ANY, "*FSBASE* *GSBASE*", ""},
    {"xsave", ANY, "XSAVE* XRSTOR* XGETBV", ""},
    {"xsaveopt", ANY, "XSAVEOPT*", ""},
    {"xsavec", ANY, "XSAVEC*", ""},
    {"clflushopt", ANY, "CLFLUSHOPT", ""},
    {"clwb", ANY, "CLWB", ""},
    {"clzero", ANY, "CLZERO*", ""},
    {"mwaitx", ANY, "MONITORX* MWAITX*", ""},
    {"waitpkg", ANY, "TPAUSE UMONITOR* UMWAIT", ""},
    {"movdiri", ANY, "MOVDIRI*", ""},
    {"movdir64b", ANY, "MOVDIR64B*", ""},
    {"movrs", ANY, "MOVRS* VMOVRS*", ""},
    {"enqcmd", ANY, "ENQCMD*", ""},
    {"serialize", ANY, "SERIALIZE", ""},
    {"tsxldtrk", ANY, "XSUSLDTRK XRESLDTRK", ""},
    {"uintr", ANY, "CLUI STUI TESTUI UIRET SENDUIPI", ""},
    {"ptwrite", ANY, "PTWRITE*", ""},
    {"cmpccxadd", ANY, "CMPCCXADD*", ""},
    {"raoint", ANY, "AADD* AAND* AOR* AXOR*", ""},
    {"amx-tile", VEX | EVEX, TILES, "TEST* TZCNT*"},
    {"amx-fp16", VEX, "TDPFP16PS", ""},
    {"amx-complex", VEX, "TCMM*", ""},
    {"amx-fp8", VEX, "TDP*F8PS", ""},
    {"amx-tf32", VEX, "TMMULTF32PS", ""},
    {"amx-movrs", VEX | EVEX, "TILELOADDRS*", ""},
    {"amx-avx512", EVEX, "TCVTROW* TILEMOVROW*", ""},

    {"avx", VEX, "V*", ""},
    {"avx2", VEX,
     "VP*Y* VMPSADBWY* VMOVNTDQAY* VBROADCASTS*rr V*I128* *GATHER* VPBLENDD* VPBROADCAST* "
     "VPMASKMOV* VPSLLV* VPSRLV* VPSRAV*",
     "VPERMIL* VPTEST* VPCLMUL* VCVT*"},
    {"f16c", VEX, "VCVTPH2PS* VCVTPS2PH*", ""},
    {"fma", VEX, "VFM* VFNM*", FOUR_OPERANDS},
    {"fma4", VEX, FOUR_OPERANDS, ""},
    {"avxvnni", VEX, "VPDPBUSD* VPDPWSSD*", ""},
    {"avxvnniint8", VEX, "VPDPBSSD* VPDPBSUD* VPDPBUUD*", ""},
    {"avxvnniint16", VEX, "VPDPWSUD* VPDPWUSD* VPDPWUUD*", ""},
    {"avxifma", VEX, "VPMADD52*", ""},
    {"avxneconvert", VEX, "VBCSTNE* VCVTNE*", ""},

    {"egpr", REX2, "*", ""},
    {"egpr", EVEX, "*", "V* TCVTROW* TILEMOVROW*"},
    {"avx512f", VEX | EVEX, "K*", ""},
    {"avx512f", EVEX, "V*", ""},
    {"avx512vl", EVEX, "V*Z128* V*Z256*", "VMOVHP* VMOVLP*"},
    {"avx512cd", EVEX, "VPCONFLICT* VPLZCNT* VPBROADCASTM*", ""},
    {"avx512bw", VEX, "K*Dk* K*Qk* KMOVD* KMOVQ*", "KANDk*"},
    {"avx512dq", VEX, "K*Bk* KMOVB* KADDW* KTESTW*", ""},
    {"avx512bw", EVEX,
     "VP*BZ* VP*WZ* VMOVDQU8* VMOVDQU16* VDBPSADBW* VPALIGNR* VPBROADCASTB* "
     "VPBROADCASTW* VPMADDWD* VPMOVB2M* VPMOVW2M* VPUNPCK*WD*",
     "VPMOV*DBZ* VPMOV*QBZ* VPMOV*DWZ* VPMOV*QWZ*"},
    {"avx512dq", EVEX,
     "VAND* VOR* VXOR* VCVT*QQ* VFPCLASS* VRANGE* VREDUCE* VPMULLQ* V*32X2* V*32X8* V*64X2* "
     "VPEXTRD* VPEXTRQ* VPINSRD* VPINSRQ* VPMOVD2M* VPMOVQ2M* VPMOVM2D* VPMOVM2Q*",
     "VSHUF*"},
    {"avx512er", EVEX, "VEXP2* VRCP28* VRSQRT28*", ""},
    {"avx512pf", EVEX, "V*PF0* V*PF1*", ""},
    {"avx5124fmaps", EVEX, "V4F*", ""},
    {"avx5124vnniw", EVEX, "VP4DP*", ""},
    {"avx512ifma", EVEX, "VPMADD52*", ""},
    {"avx512vbmi", EVEX, "VPERMB* VPERMI2B* VPERMT2B* VPMULTISHIFTQB*", ""},
    {"avx512vbmi2", EVEX, "VPCOMPRESSB* VPCOMPRESSW* VPEXPANDB* VPEXPANDW* VPSHLD* VPSHRD*", ""},
    {"avx512vnni", EVEX, "VPDPBUSD* VPDPWSSD*", ""},
    {"avx512bitalg", EVEX, "VPOPCNTB* VPOPCNTW* VPSHUFBITQMB*", ""},
    {"avx512vpopcntdq", EVEX, "VPOPCNTD* VPOPCNTQ*", ""},
    {"avx512vp2intersect", EVEX, "VP2INTERSECT*", ""},
    {"avx512bf16", EVEX, "V*BF16*", ""},
    {"avx512fp16", EVEX, "V*PHZ* V*SHZ* V*PHX* VCVT*PH2* VCVT*SH2* VMOVW*",
     "VCVTPH2PSZ* VCVTPS2PHZ*"},
    {"avx10.2", EVEX,
     "V*BF16* V*BF8* V*HF8* VCVT*IBS* VCVT*IUBS* VCVTT*QSZ* VCVTT*SIS* VCVTT*SI64S* VCVT2PS2PHX* "
     "V*COMX* VDPPHPS* VMINMAX* VMPSADBW* VPDP* VMOVZP*LoZ* VMOVZPWI*",
     "VCVTNE* VDPBF16PS* VPDPBUSD* VPDPWSSD* VMOVZPQI*"},
};

static enum encoding_kind encoding_of(const struct raw_instruction *raw)
{
    /* In 32-bit code, or before some operands, the same bytes are whole opcodes. */
    if (raw_is(raw, "LES* LDS16* LDS32* BOUNDS* AAD8* POP16rm* POP32rm* POP64rm*"))
        return LEGACY;
    switch (raw->bytes[x86_count_prefixes(raw)]) {
    case 0xc4:
    case 0xc5:
        return VEX;
    case 0x62:
        return EVEX;
    case 0x8f:
        return XOP;
    case 0xd5:
        return REX2;
    default:
        return LEGACY;
    }
}

const char *extension_missing_x86(const struct raw_instruction *raw, struct extension_test test)
{
    enum encoding_kind encoding = encoding_of(raw);
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        const struct extension *extension = &extensions[i];
        if (extension->encodings & encoding && raw_is(raw, extension->opcodes) &&
            !raw_is(raw, extension->exceptions) && !test.has(test.context, extension->feature))
            return extension->feature;
    }
    return NULL;
}
