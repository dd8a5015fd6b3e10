#include "machine/isa/result.h"

static bool computes_nothing(const struct raw_instruction *raw)
{
    const struct raw_operand *operands = raw->operands;
    if (raw_is(raw, "ADDI"))
        return !result_index(&operands[1]) || !operands[2].immediate;
    if (raw_is(raw, "FSGNJ_*"))
        return result_index(&operands[1]) == result_index(&operands[2]);
    return raw->may_load || raw->may_store ||
           raw_is(raw, "LUI C_LUI AUIPC C_LI C_MV JAL* C_JAL* CSR* FMV* FLI_* VSET* VMV*");
}

static struct result describe(const struct raw_instruction *raw)
{
    if (raw_is(raw, "AMO*") && !raw_is(raw, "AMOSWAP* AMOCAS*"))
        return result_scalar(RESULT_IN_MEMORY, REGISTER_NONE,
                             raw_is(raw, "*_B*")   ? 1
                             : raw_is(raw, "*_H*") ? 2
                             : raw_is(raw, "*_W*") ? 4
                                                   : 8);
    if (computes_nothing(raw))
        return (struct result){0};
    unsigned index = result_index(&raw->operands[0]);
    if (result_goes_to(raw, "GPR* SP") && index) {
        bool is_word = raw_is(raw, "*W FCVT_W* FCVTMOD_W*") && !raw_is(raw, "*_UW");
        return result_integer(index, is_word ? 4 : 8);
    }
    if (result_goes_to(raw, "FPR16* FPR32* FPR64*"))
        return result_float(index,
                            result_goes_to(raw, "FPR16*")   ? 2
                            : result_goes_to(raw, "FPR32*") ? 4
                                                            : 8,
                            true);
    return (struct result){.home = result_goes_to(raw, "V*") ? RESULT_UNREADABLE : RESULT_NONE};
}

#define EXIT "li a7, 93; li a0, 0; ecall"

const struct arch_results results_riscv64 = {
    .describe = describe,
    .unreadable = "vector",
    .integers = {.listed = {"zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "fp", "s1", "a0",
                            "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
                            "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"}},
    .vectors = {.listed = {"ft0", "ft1", "ft2",  "ft3",  "ft4", "ft5", "ft6",  "ft7",
                           "fs0", "fs1", "fa0",  "fa1",  "fa2", "fa3", "fa4",  "fa5",
                           "fa6", "fa7", "fs2",  "fs3",  "fs4", "fs5", "fs6",  "fs7",
                           "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"}},
    .state_bytes = 6144,
    .has_zero_register = true,
    .probe = "li x1, " RESULT_MARK_TEXT "; addi x2, x1, 1; addi x3, x1, 2; fmv.d.x f0, x3;"
             "addi x3, x1, 3; fmv.d.x f1, x3; li x3, 0; nop;" EXIT,
    .self_test = "li a0, 6; li a1, 7; mul t6, a0, a1; addi t6, t6, 1; fcvt.d.l f31, t6; li t6, 0;"
                 "fadd.d f31, f31, f31; sd a0, 0(sp); amoadd.d zero, a1, (sp);" EXIT,
    .self_test_results = "2a 2b 4045800000000000 4055800000000000 d ",
};
