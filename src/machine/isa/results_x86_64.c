#include "machine/isa/result.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RAX = REGISTER_INTEGER,
    RDX = RAX + 2,
};

/* The first number in a name such as ADD32mr. */
static unsigned operand_bytes(const struct raw_instruction *raw)
{
    unsigned long bits = strtoul(raw->opcode + strcspn(raw->opcode, "123456789"), NULL, 10);
    return bits ? (unsigned)bits / 8 : 1;
}

/* A product is one wide number. A division has two lanes: the quotient, and the remainder. */
static struct result describe_wide(const struct raw_instruction *raw)
{
    unsigned bytes = operand_bytes(raw);
    struct result result = result_scalar(RESULT_IN_REGISTERS, RAX, 2 * bytes);
    result.registers[1] = bytes > 1 ? RDX : REGISTER_NONE;
    if (raw_is(raw, "MULX*")) {
        result.registers[0] = raw->operands[1].name.numbers[0];
        result.registers[1] = raw->operands[0].name.numbers[0];
        if (result.registers[0] == result.registers[1]) /* then only the high half is kept */
            return result_scalar(RESULT_IN_REGISTERS, result.registers[0], bytes);
    }
    if (raw_is(raw, "*DIV*"))
        result.lane_bytes = (uint8_t)bytes;
    return result;
}

/* The length of the mnemonic in LLVM's name, which goes on with the width and the operands. */
static int mnemonic_length(const char *opcode)
{
    int length = (int)strcspn(opcode, "abcdefghijklmnopqrstuvwxyz_");
    if (length > 4 &&
        (!strncmp(opcode + length - 4, "Z128", 4) || !strncmp(opcode + length - 4, "Z256", 4)))
        return length - 4;
    return length - (opcode[length - 1] == 'Y' || opcode[length - 1] == 'Z');
}

/* The mnemonic's last letters give the type of its result. */
static void find_lanes(const struct raw_instruction *raw, struct result *result)
{
    char stem[32];
    snprintf(stem, sizeof stem, "%.*s", mnemonic_length(raw->opcode), raw->opcode);
    char last = stem[strlen(stem) - 1];
    bool is_packed_integer =
        glob_matches_any("P* VP*", stem) && !glob_matches_any("VPERMP* VPERMILP* VPERM?2P*", stem);
    if (!is_packed_integer && glob_matches_any("*PS *PD *SS *SD", stem)) {
        result->lane_bytes = last == 'S' ? 4 : 8;
        result->is_float = !glob_matches_any("CMP* VCMP*", stem);
        if (glob_matches_any("*SS *SD", stem) && !glob_matches_any("VBROADCAST*", stem))
            result->bytes = result->lane_bytes;
    } else if (glob_matches_any("*2PH", stem)) {
        result->lane_bytes = 2;
        result->is_float = true;
    } else if (glob_matches_any("*2DQ", stem)) {
        result->lane_bytes = 4;
    } else if (glob_matches_any("PSADBW VPSADBW", stem)) {
        result->lane_bytes = 8;
    } else {
        result->lane_bytes = last == 'B' ? 1 : last == 'W' ? 2 : last == 'D' ? 4 : 8;
    }
}

static bool computes_integer(const struct raw_instruction *raw)
{
    return raw_is(raw, "ADD* ADC* ADOX* SUB* SBB* INC* DEC* NEG* NOT* AND* OR* XOR* SHL* SHR* SAR* "
                       "ROL* ROR* RCL* RCR* IMUL* XADD* LEA16r LEA32r LEA64* BSF* BSR* BSWAP* "
                       "BTC* BTR* BTS* BZHI* BLS* BEXTR* PDEP* PEXT* POPCNT* LZCNT* TZCNT* CRC32* "
                       "CMOV* SETCC* *CVT* *MOVMSK* VPEXTR* *EXTRACTPS* *STRIr*") &&
           !raw_is(raw, "INCSSP*");
}

static bool only_moves(const struct raw_instruction *raw)
{
    return raw_is(raw, "MOV* VMOV* *LDDQU* *MASKMOV* *GATHER* *SCATTER* KMOV* VZERO* "
                       "MMX_MOV* MMX_EMMS *RSTOR*") &&
           !raw_is(raw, "*MOVMSK*");
}

struct result results_describe_x86(const struct raw_instruction *raw)
{
    if (only_moves(raw) || (raw->may_store && raw_is(raw, "*EXTR*")))
        return (struct result){0};
    if (raw_is(raw, "MMX_* ADD_F* SUB_F* SUBR_F* MUL_F* DIV_F* DIVR_F* SQRT_F ABS_F CHS_F CMOV*_F "
                    "FSIN* FCOS FPTAN FPATAN FPREM* FSCALE FYL2X* F2XM1 FRNDINT VCVTPS2PH*mr*") ||
        result_goes_to(raw, "VK*"))
        return (struct result){.home = RESULT_UNREADABLE};
    if (raw_is(raw, "MUL8* MUL16* MUL32* MUL64* MULX* IMUL8* IMUL16r IMUL16m IMUL32r IMUL32m "
                    "IMUL64r IMUL64m DIV8* DIV16* DIV32* DIV64* IDIV*"))
        return describe_wide(raw);
    if (raw->may_store && computes_integer(raw))
        return result_scalar(RESULT_IN_MEMORY, REGISTER_NONE, operand_bytes(raw));

    for (unsigned i = 0; i < raw->operand_count; i++) {
        const struct register_name *name = &raw->operands[i].name;
        if (!raw->operands[i].is_written || !name->count)
            continue;
        struct result result = result_scalar(RESULT_IN_REGISTERS, name->numbers[0], name->bytes);
        result.offset = name->is_high_byte;
        if (register_is_integer(name->numbers[0]) && computes_integer(raw))
            return result;
        if (register_is_vector(name->numbers[0]) && name->bytes <= RESULT_MAX_BYTES) {
            find_lanes(raw, &result);
            return result;
        }
    }
    return (struct result){0};
}

/* rdtsc and rdtscp. */
bool results_x86_reads_clock(const uint8_t *bytes, unsigned size)
{
    return (size == 2 && memcmp(bytes, "\x0f\x31", 2) == 0) ||
           (size == 3 && memcmp(bytes, "\x0f\x01\xf9", 3) == 0);
}

#define EXIT "mov $60, %eax; mov $0, %edi; syscall"

const struct arch_results results_x86_64 = {
    .describe = results_describe_x86,
    .reads_clock = results_x86_reads_clock,
    .unreadable = "x87, MMX, mask and (on a QEMU that hides its CPU state) 256-bit",
    .integers = {{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}, {"r"}},
    .vectors = {.prefixes = {"xmm"}},
    .state_bytes = 6144,
    .probe = "movabs $" RESULT_MARK_TEXT ", %rax; lea 1(%rax), %rcx;"
             "lea 2(%rax), %rdx; movq %rdx, %xmm0; lea 3(%rax), %rdx; movq %rdx, %xmm1;"
             "mov $0, %edx; nop;" EXIT,
    .self_test = "mov $6, %eax; imul $7, %eax, %r15d; add $1, %r15d; movq %r15, %xmm2;"
                 "mov $0, %r15d; vpbroadcastq %xmm2, %ymm15; vpaddq %ymm15, %ymm15, %ymm15;"
                 "paddq %xmm2, %xmm15; push $5; shlq $4, (%rsp);" EXIT,
    .self_test_results = "2a 2b 2b000000000000002b000000000000002b000000000000002b "
                         "56000000000000005600000000000000560000000000000056 "
                         "560000000000000081 50 ",
};
