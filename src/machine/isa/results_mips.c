/* For both byte orders. */
#include "machine/isa/result.h"

enum {
    HI = REGISTER_SPECIAL,
    LO,
};

static bool computes_nothing(const struct raw_instruction *raw)
{
    if (raw_is(raw, "OR ADDu"))
        return !result_index(&raw->operands[1]) || !result_index(&raw->operands[2]);
    if (raw_is(raw, "ADDiu ORi"))
        return !result_index(&raw->operands[1]);
    return raw->may_load || raw->may_store ||
           raw_is(raw, "LUi LL* SC* MF* MT* CFC* RDHWR JAL* FMOV* MOVE_V LDI_*");
}

static struct result describe(const struct raw_instruction *raw)
{
    if (raw_is(raw, "MULT MULTu MADD MADDU MSUB MSUBU SDIV UDIV")) {
        struct result result = result_pair(LO, HI, 4);
        if (raw_is(raw, "*DIV"))
            result.lane_bytes = 4;
        return result;
    }
    if (computes_nothing(raw))
        return (struct result){0};
    unsigned index = result_index(&raw->operands[0]);
    if (result_goes_to(raw, "GPR32*") && index)
        return result_integer(index, 4);
    if (result_goes_to(raw, "MSA128* ACC64DSP DSPR") || raw_is(raw, "*_PS*"))
        return (struct result){.home = RESULT_UNREADABLE};
    if (result_goes_to(raw, "FGR32 FGR64 AFGR64"))
        return result_float(index, result_goes_to(raw, "FGR32") ? 4 : 8,
                            !raw_is(raw, "*_W_* *_L_*"));
    return (struct result){0};
}

#define EXIT "li $2, 4001; li $4, 0; syscall"

const struct arch_results results_mips = {
    .describe = describe,
    .unreadable = "MSA, DSP and paired-single",
    .integers = {.prefixes = {"r"}},
    .vectors = {.prefixes = {"f"}},
    .state_bytes = 4096,
    .has_zero_register = true,
    .may_pair_floats = true,
    .probe = ".set noat; li $1, " RESULT_MARK_LOW_TEXT "; addiu $2, $1, 1;"
             "addiu $3, $1, 2; mtc1 $3, $f0; li $3, " RESULT_MARK_TEXT " >> 32; mthc1 $3, $f0;"
             "addiu $3, $1, 3; mtc1 $3, $f1; addiu $3, $1, 4; mthi $3; addiu $3, $1, 5; mtlo $3;"
             "li $3, 0; nop;" EXIT,
    .self_test = "li $4, 6; li $5, 7; mul $31, $4, $5; addiu $31, $31, 1; divu $0, $31, $5;"
                 "mtc1 $31, $f2; li $31, 0; cvt.d.w $f30, $f2; add.d $f30, $f30, $f30;" EXIT,
    .self_test_results = "2a 2b 100000006 4045800000000000 4055800000000000 ",
};
