/* For Arm and Thumb code. Here a vector register is a D register: half of a Q, or two S. */
#include "machine/isa/result.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROGRAM_COUNTER = 15
};

/* Thumb's opcodes are Arm's, after a "t" or a "t2". */
static bool is(const struct raw_instruction *raw, const char *patterns)
{
    return glob_matches_any(patterns, raw->opcode + strspn(raw->opcode, "t2"));
}

/* Floating-point and NEON instructions have their fields in the same places in both sets. */
static uint32_t word_of(const struct raw_instruction *raw)
{
    uint32_t first = raw->bytes[0] | raw->bytes[1] << 8,
             second = raw->bytes[2] | raw->bytes[3] << 8;
    return raw->mode ? first << 16 | second : second << 16 | first;
}

static bool computes_nothing(const struct raw_instruction *raw)
{
    if (is(raw, "VORRd VORRq")) {
        uint32_t word = word_of(raw);
        return (word >> 16 & 15) == (word & 15) && (word >> 7 & 1) == (word >> 5 & 1);
    }
    /* LLVM has those that use the GE flags as accessing memory. */
    if (is(raw, "VMOVL* VMOVN* SEL *ADD8 *ADD16 *SUB8 *SUB16 *ASX *SAX"))
        return false;
    return raw->may_load || raw->may_store ||
           is(raw, "MOVr* MOVSr MOVi* MOVT* MVNi ADR MRS* MRC* MRRC* LD* ST* VLD* VMOV* VMVNv* "
                   "VMRS* FCONST* VDUP8* VDUP16* VDUP32* VGETLN* VSETLN*");
}

/* The type in a name such as VADDv4i32 or VADDfq. Words are the guess for the rest. */
static void find_lanes(const struct raw_instruction *raw, struct result *result)
{
    const char *type = strrchr(raw->opcode, 'i');
    unsigned bytes = type && isdigit((unsigned char)type[1]) ? strtoul(type + 1, NULL, 10) / 8 : 0;
    result->lane_bytes = (uint8_t)(bytes ? bytes : 4);
    result->is_float = is(raw, "*fd *fq VCVT*2f*") && !is(raw, "VCEQ* VCG* VAC*");
}

static struct result describe_vector(const struct raw_instruction *raw)
{
    uint32_t word = word_of(raw);
    unsigned field = word >> 12 & 15, extra_bit = word >> 22 & 1;
    bool is_float = !is(raw, "VTOS* VTOU* VCVTAS* VCVTAU* VCVTMS* VCVTMU* VCVTNS* VCVTNU* VCVTPS* "
                             "VCVTPU* VJCVT VCVTBSH VCVTTSH VCVTBDH VCVTTDH");
    if (result_goes_to(raw, "SPR* HPR")) {
        struct result result = result_float(field, result_goes_to(raw, "HPR") ? 2 : 4, is_float);
        result.offset = extra_bit ? 4 : 0;
        return result;
    }
    unsigned index = extra_bit << 4 | field;
    struct result result = result_float(index, 8, is_float);
    if (result_goes_to(raw, "QPR*"))
        result = result_pair(REGISTER_VECTOR + index, REGISTER_VECTOR + (index | 1), 8);
    if ((word >> 24 & 15) != 14) /* NEON, rather than VFP */
        find_lanes(raw, &result);
    return result;
}

static struct result describe_as_decoded(const struct raw_instruction *raw)
{
    if (computes_nothing(raw))
        return (struct result){0};
    if (raw->size == 4 && result_goes_to(raw, "SPR* HPR DPR* QPR*"))
        return describe_vector(raw);
    const struct raw_operand *target = &raw->operands[0];
    unsigned index = result_index(target);
    if (!result_goes_to(raw, "*GPR*") || !target->name.count || index == PROGRAM_COUNTER)
        return (struct result){0};
    if (is(raw, "UMULL SMULL UMLAL SMLAL* SMLSLD* UMAAL"))
        return result_pair(REGISTER_INTEGER + index,
                           REGISTER_INTEGER + result_index(&raw->operands[1]), 4);
    return result_integer(index, 4);
}

/* A lone word that could be of either set is decoded as Thumb. If it has the last byte of an
 * unconditional or NEON instruction of Arm's, nothing says which register it wrote. */
static struct result describe(const struct raw_instruction *raw)
{
    struct result result = describe_as_decoded(raw);
    if (!raw->mode || raw->size != 4 || result.home == RESULT_NONE)
        return result;
    /* Thumb's multiplies and shifts to r2 and r3 end as NEON does, and are far more common. */
    bool may_be_neon = (raw->bytes[3] & 0xfe) == 0xf2 && (raw->bytes[1] & 0xfe) != 0xfa;
    return raw->bytes[3] >> 4 == 0xe || may_be_neon ? (struct result){.home = RESULT_UNREADABLE}
                                                    : result;
}

#define EXIT "mov r7, 1; mov r0, 0; svc 0"

const struct arch_results results_arm = {
    .describe = describe,
    .unreadable = "ambiguous Arm or Thumb",
    .integers = {{[13] = "sp", [14] = "lr"}, {"r"}},
    .vectors = {.prefixes = {"d"}},
    .state_bytes = 6144,
    .probe = "movw r0, " RESULT_MARK_LOW_TEXT " & 0xffff; movt r0, " RESULT_MARK_LOW_TEXT " >> 16;"
             "add r1, r0, 1; add r2, r0, 2; vmov s0, r2; add r2, r0, 3; vmov s2, r2;"
             "mov r2, 0; nop;" EXIT,
    .self_test = "mov r0, 6; mov r1, 7; mul r12, r0, r1; add r12, r12, 1; vmov s3, r12;"
                 "mov r12, 0; vcvt.f64.s32 d21, s3; vadd.f64 d21, d21, d21;"
                 "vcvt.f32.f64 s5, d21;" EXIT,
    .self_test_results = "2a 2b 4045800000000000 4055800000000000 42ac0000 ",
};
