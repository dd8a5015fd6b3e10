#include "machine/isa/result.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The last type in a name such as UMULLv4i16_v4i32; 0 if there is none. */
static unsigned named_lane_bytes(const char *opcode)
{
    unsigned bytes = 0;
    for (const char *at = opcode; *at; at++)
        if ((*at == 'i' || *at == 'f') && isdigit((unsigned char)at[1]))
            bytes = (unsigned)strtoul(at + 1, NULL, 10) / 8;
    return bytes;
}

static void find_lanes(const struct raw_instruction *raw, struct result *result)
{
    unsigned lane = named_lane_bytes(raw->opcode);
    /* These are named after their sources. */
    if (raw_is(raw, "*LLv* *MLALv* *MLSLv* FCVTLv*") && !raw_is(raw, "*_v*"))
        lane *= 2;
    if (raw_is(raw, "*DOT* SHA1* SHA256*"))
        lane = 4;
    if (raw_is(raw, "AES*"))
        lane = 1;
    if (lane && lane < result->bytes && !raw_is(raw, "*Vv*v"))
        result->lane_bytes = (uint8_t)lane;
    result->is_float = raw_is(raw, "F* SCVTF* UCVTF*") && result->lane_bytes <= 8 &&
                       !raw_is(raw, "FCMEQ* FCMG* FCMLE* FCMLT* FAC* FCVTZ* FCVTA* FCVTM* FCVTP* "
                                    "FCVTNS* FCVTNU*");
}

/* LDADDALW adds to a word, and LDADDB to a byte. */
static struct result describe_atomic(const struct raw_instruction *raw)
{
    char width = raw->opcode[strlen(raw->opcode) - 1];
    unsigned bytes = width == 'B' ? 1 : width == 'H' ? 2 : width == 'W' ? 4 : 8;
    return result_scalar(RESULT_IN_MEMORY, REGISTER_NONE, bytes);
}

static bool computes_nothing(const struct raw_instruction *raw)
{
    const struct raw_operand *operands = raw->operands;
    if (raw_is(raw, "ORRWrs ORRXrs ORRWri ORRXri"))
        return !operands[1].name.count && !operands[3].immediate;
    if (raw_is(raw, "ADDWri ADDXri"))
        return !operands[2].immediate;
    if (raw_is(raw, "ORRv16i8 ORRv8i8"))
        return operands[1].name.numbers[0] == operands[2].name.numbers[0];
    return raw_is(raw, "LD* ST* GLD* SST* CAS* SWP* MOV* MVNI* FMOV* ADR ADRP MRS SYS* PAC* AUT* "
                       "XPAC* CPYF* CPYP* CPYM* CPYE* SET*");
}

static struct result describe(const struct raw_instruction *raw)
{
    const struct raw_operand *target = &raw->operands[0];
    if (raw_is(raw, "LDADD* LDCLR* LDEOR* LDSET* LDSMAX* LDSMIN* LDUMAX* LDUMIN*"))
        return describe_atomic(raw);
    if (!target->is_written || target->is_implicit || target->name.count != 1 ||
        computes_nothing(raw))
        return (struct result){0};
    unsigned number = target->name.numbers[0];
    struct result result = result_scalar(RESULT_IN_REGISTERS, number, target->name.bytes);
    if (register_is_integer(number))
        return result;
    if (!register_is_vector(number) ||
        (target->register_class && glob_matches_any("ZPR*", target->register_class)))
        return (struct result){.home = RESULT_UNREADABLE};
    find_lanes(raw, &result);
    return result;
}

#define EXIT "mov x8, 93; mov x0, 0; svc 0"

const struct arch_results results_aarch64 = {
    .describe = describe,
    .unreadable = "SVE",
    .integers = {{[31] = "sp"}, {"x"}},
    .vectors = {.prefixes = {"v", "z"}},
    .state_bytes = 6144,
    /* QEMU 10 keeps the latest load in the CPU state too, so that must not be the mark. */
    .probe = "ldr x0, 1f; add x1, x0, 1; add x2, x0, 2; fmov d0, x2; add x2, x0, 3; fmov d1, x2;"
             "ldr x2, [sp]; nop;" EXIT "; 1: .quad " RESULT_MARK_TEXT,
    .self_test = "mov w0, 6; mov w1, 7; mul w30, w0, w1; add w30, w30, 1; dup v31.2d, x30;"
                 "mov w30, 0; add v31.2d, v31.2d, v31.2d; str x0, [sp, -16]!;"
                 ".inst 0xf82103ff;" /* stadd x1, [sp] */
    EXIT,
    .self_test_results = "2a 2b 2b000000000000002b 560000000000000056 d ",
};
