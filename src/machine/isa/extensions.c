#include "machine/isa/extensions.h"

#include <elf.h>

/* Little-endian programs start from POWER8, which is version 2.07 of the Power ISA. */
static const char *missing_ppc(const struct raw_instruction *raw, struct extension_test test)
{
    static const struct {
        const char *feature, *opcodes;
    } extensions[] = {
        {"mma", "XV*GER* XXMFACC* XXMTACC* XXSETACCZ"},
        {"isa-v31-instructions",
         "BRD BRH* BRW* CFUGED CNTLZDM CNTTZDM PDEPD PEXTD SETBC* SETNBC* LXVP* STXVP* LXVKQ LXVR* "
         "STXVR* MTVSR*M MTVSRBMI VCFUGED VCLR* VCLZDM VCTZDM VCMP*Q VCMP*Q_rec VCNTMB* VDIV* "
         "VMOD* VEXPAND* VEXTD*X VEXTRACT*M VEXTSD2Q VGNB VINS*LX VINS*RX VINSD VINSW VMSUMCUD "
         "VMULE*D VMULO*D VMULH* VMULLD VPDEPD VPEXTD VRLQ* VSLQ VSRQ VSRAQ VSLDBI VSRDBI VSTRI* "
         "XSCMPEQQP XSCMPGEQP XSCMPGTQP XSMAXCQP XSMINCQP XSCVQP*QZ XSCV*QQP XVCV*BF16* XVTLSBB "
         "XXGENPCV* DCFFIXQQ DCTFIXQQ"},
        {"isa-v30-instructions",
         "ADDEX* ADDPCIS CMPEQB CMPRB* CNTTZ* CP_* DARN EXTSWSLI* LDAT LWAT STDAT STWAT MADDHD* "
         "MADDLD* MCRXRX MODS* MODU* SETB SETB8 SCV MFFSC* MFFSL LXSD LXSSP STXSD STXSSP *XSIB* "
         "*XSIH* LXV STXV *XVB16X *XVH8X *XVL *XVLL LXVX STXVX LXVWSX MFVSRLD MTVSRDD MTVSRWS "
         "VABSDU* VBPERMD VCLZLSBB VCMPNE* VCTZ* VEXTRACT* VEXTS* VEXTU* VINSERT* VMSUMUDM VMUL10* "
         "VNEG* VPERMR VPRTYB* VRL*MI VRL*NM VSLV VSRV XS*QP* XSCMPEQDP XSCMPGEDP XSCMPGTDP "
         "XSCMPEXPDP XSMAXCDP XSMAXJDP XSMINCDP XSMINJDP X*CV*HP* X*IEXP* X*XEXP* X*XSIG* X*TSTDC* "
         "XXBR* XXEXTRACTUW XXINSERTW XXPERM XXPERMR XXSPLTIB BCDC* BCDS_rec BCDSR_rec "
         "BCDSETSGN_rec BCDUS_rec BCD*TRUNC_rec"},
    };
    if (raw->size > 4 && !test.has(test.context, "prefix-instrs"))
        return "prefix-instrs";
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (raw_is(raw, extensions[i].opcodes) && !test.has(test.context, extensions[i].feature))
            return extensions[i].feature;
    return NULL;
}

const char *extension_missing(const struct arch *arch, const struct raw_instruction *raw,
                              struct extension_test test)
{
    if (arch->elf_machine == EM_X86_64 || arch->elf_machine == EM_386)
        return extension_missing_x86(raw, test);
    return arch->elf_machine == EM_PPC64 ? missing_ppc(raw, test) : NULL;
}
