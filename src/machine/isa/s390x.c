#include "machine/isa/arch.h"
#include "machine/isa/interpret.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINK = 14,
    INTEGERS = 16,
    ACCESS = REGISTER_SPECIAL,
    ALWAYS = 15, /* as a mask of condition codes */
};

/* R2L and R2H are the halves of R2D. R2Q is the pair R2 and R3, and F0Q is F0 and F2. */
static struct register_name name_register(const char *name)
{
    if (strcmp(name, "CC") == 0)
        return (struct register_name){.count = 1, .numbers = {REGISTER_FLAGS}};
    if (!name[0] || !strchr("RFVA", name[0]) || !isdigit((unsigned char)name[1]))
        return (struct register_name){0};
    char *width;
    unsigned long number = strtoul(name + 1, &width, 10);
    number += name[0] == 'R' ? REGISTER_INTEGER : name[0] == 'A' ? ACCESS : REGISTER_VECTOR;
    struct register_name named = {.count = 1, .numbers = {(uint8_t)number}};
    named.bytes = name[0] == 'V' ? 16 : *width == 'D' || *width == 'Q' ? 8 : 4;
    if (*width == 'Q')
        named.numbers[named.count++] = (uint8_t)(number + (name[0] == 'R' ? 1 : 2));
    return named;
}

/* The second byte holds a mask or the link register, and then the target's register. LLVM's flags
 * do not tell a return from a jump, nor a branch that is never taken from one that may be. */
static void interpret_branch(const struct raw_instruction *raw, struct instruction *instruction)
{
    unsigned first = raw->bytes[1] >> 4, second = raw->bytes[1] & 15;
    bool has_register = raw->size == 2, is_relative = raw_is(raw, "J* BRAS* BRC*");
    bool links = raw_is(raw, "BAS* BAL* BRAS*"), goes_nowhere = has_register && second == 0;
    instruction->reads = instruction->writes = (struct register_set){0};
    if (!links && (first == 0 || goes_nowhere)) {
        instruction->flow = FLOW_NEXT;
        /* With either of the last two masks, it is a memory barrier. */
        if (first >= ALWAYS - 1)
            instruction->ordering = ORDERING_ATOMIC;
        instruction->costing = COSTING_FREE;
        return;
    }
    if (links)
        register_set_add(&instruction->writes, REGISTER_INTEGER + first);
    else if (first != ALWAYS)
        register_set_add(&instruction->reads, REGISTER_FLAGS);
    instruction->is_predicated = !links && !is_relative && first != ALWAYS;
    if (has_register && second)
        register_set_add(&instruction->reads, REGISTER_INTEGER + second);

    /* Code links through other registers to find its own address. */
    if (goes_nowhere)
        instruction->flow = FLOW_NEXT;
    else if (links && first == LINK)
        instruction->flow = is_relative ? FLOW_CALL : FLOW_INDIRECT_CALL;
    else if (is_relative)
        instruction->flow = links || first == ALWAYS ? FLOW_JUMP : FLOW_CONDITIONAL;
    else
        instruction->flow = has_register && second == LINK ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
}

static bool is_address(const struct raw_operand *operand)
{
    return operand->is_register && !operand->is_implicit && !operand->is_written &&
           (operand->is_memory ||
            (operand->register_class && strcmp(operand->register_class, "ADDR64Bit") == 0));
}

/* An address is a base, a displacement, and perhaps an index. Returns the first one. */
static struct sum find_addresses(const struct raw_instruction *raw, struct instruction *instruction)
{
    const struct raw_operand *base = NULL;
    instruction->reads = instruction->address = (struct register_set){0};
    for (unsigned i = 0; i < raw->operand_count; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        if (is_address(operand) && !base)
            base = operand;
        if (!operand->is_written)
            register_set_add_name(is_address(operand) ? &instruction->address : &instruction->reads,
                                  &operand->name);
    }
    if (!base)
        return (struct sum){.is_relative = true};
    return (struct sum){.base = base->name.numbers[0],
                        .displacement = (int32_t)base[1].immediate,
                        .index = is_address(&base[2]) ? base[2].name.numbers[0] : 0,
                        .scale = 1};
}

/* LLVM lists only the ends of the range. If it has too many for a set, the last matter most: they
 * are the stack pointer and the return address. */
static void interpret_range(const struct raw_instruction *raw, struct instruction *instruction)
{
    unsigned first = raw->bytes[1] >> 4, last = raw->bytes[1] & 15;
    unsigned count = (last - first) % INTEGERS + 1;
    struct register_set range = {0};
    for (unsigned i = 0; i < count; i++)
        register_set_add(&range, REGISTER_INTEGER + (last - i) % INTEGERS);
    *(instruction->loads ? &instruction->writes : &instruction->reads) = range;
    instruction->access_bytes = (uint8_t)(count * raw->operands[0].name.bytes);
}

static void interpret_memory(const struct raw_instruction *raw, struct instruction *instruction)
{
    const struct register_name *data = &raw->operands[0].name;
    instruction->sum = find_addresses(raw, instruction);
    instruction->is_indexed = instruction->sum.index;
    instruction->accesses_vector = register_is_vector(data->numbers[0]);
    instruction->access_bytes = data->bytes ? data->bytes : 8;
    instruction->extends_sign = raw_is(raw, "LB LH LHY LHRL LGB LGH LGHRL LGF LGFRL");
    if (instruction->extends_sign ||
        raw_is(raw, "L LY LG LRL LGRL LL* LE LEY LD LDY LDE32 VL LM LMY LMG ST STY STG STRL STGRL "
                    "STC STCY STH STHY STHRL STE STEY STD STDY VST STM STMY STMG MVI* MV*HI"))
        instruction->costing = COSTING_FREE;
    if (raw_is(raw, "LM LMY LMG STM STMY STMG"))
        interpret_range(raw, instruction);
    /* These work on up to 256 bytes. */
    if (raw_is(raw, "MVC MVCIN MVN MVZ XC NC OC CLC"))
        instruction->access_bytes = raw->bytes[1] == UINT8_MAX ? UINT8_MAX : raw->bytes[1] + 1;
    if (raw_is(raw, "MVC MVCIN MVN MVZ MVO XC NC OC MVCRL MVCL MVCLE MVST EX EXRL"))
        instruction->hides_address = HIDDEN_BY_8;
    if (raw_is(raw, "MVC"))
        instruction->costing = COSTING_FREE;
    /* The usual way to clear memory reads none. */
    if (raw_is(raw, "XC") && memcmp(raw->bytes + 2, raw->bytes + 4, 2) == 0)
        instruction->loads = false;
    if (raw_is(raw, "CS CSY CSG CDS* LAA* LAN* LAO* LAX*"))
        instruction->ordering = ORDERING_ATOMIC;
}

static void interpret_sum(const struct raw_instruction *raw, struct instruction *instruction)
{
    if (raw_is(raw, "LA LAY"))
        instruction->sum = find_addresses(raw, instruction);
    else if (raw_is(raw, "AGHI AGHIK AGFI LGR"))
        instruction->sum = (struct sum){.base = raw->operands[1].name.numbers[0],
                                        .displacement = (int32_t)raw->operands[2].immediate};
    else
        return;
    instruction->computes_sum = true;
    instruction->idiom = raw_is(raw, "LGR") ? IDIOM_MOVE : IDIOM_NONE;
}

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    if (raw_is(raw, "NOP* JNOP* JGNOP*")) {
        instruction->idiom = IDIOM_NOP;
        return;
    }
    interpret_plainly(raw, RAW_MAX_OPERANDS, instruction);
    /* The forms that leave out an operand have no timings of their own. */
    if (raw_is(raw, "*Opt RISBGZ* RISBGNZ*"))
        snprintf(instruction->twin, sizeof instruction->twin, "%s",
                 raw_is(raw, "RISBG*")   ? "RISBG"
                 : raw_is(raw, "R*SBG*") ? "ROSBG"
                                         : "");
    /* It zeroes the bits that it does not insert. */
    if (raw_is(raw, "RISBGZ* RISBGNZ*"))
        instruction->reads = (struct register_set){1, {raw->operands[2].name.numbers[0]}};

    if (raw_is(raw, "B BAsm* BC BCAsm BR BRAsm* BCR* BRC BRCAsm BRCL* J* BAS* BAL* BRAS*")) {
        find_addresses(raw, instruction);
        instruction->loads = instruction->stores = false;
        interpret_branch(raw, instruction);
    } else if (raw_is(raw, "SVC")) {
        *instruction = (struct instruction){.is_syscall = true, .ordering = ORDERING_SERIALISE};
    } else if (raw_is(raw, "PFD*")) {
        find_addresses(raw, instruction);
        instruction->loads = instruction->stores = false;
        instruction->hides_address = instruction->is_prefetch = true;
    } else if (raw_is(raw, "EX EXRL")) {
        /* It runs another instruction, nearly always a move or comparison of a variable length. */
        instruction->loads = instruction->stores = true;
        interpret_memory(raw, instruction);
    } else if (instruction->loads || instruction->stores) {
        interpret_memory(raw, instruction);
    } else if (raw_is(raw, "CRB* CGRB* CIB* CGIB* CLRB* CLGRB* CLIB* CLGIB*")) {
        /* These compare, and then go to an address. */
        bool returns = raw->bytes[2] >> 4 == LINK;
        instruction->flow = returns ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
        instruction->is_predicated = true;
    } else {
        interpret_sum(raw, instruction);
    }
}

static uint64_t branch_target(const uint8_t *bytes, unsigned size, uint64_t end)
{
    bool is_long = bytes[0] == 0xc0 || bytes[0] == 0xcc;
    return end - size +
           2 * (is_long ? signed_field(big_endian_word(bytes + 2), 0, 32)
                        : signed_field(big_endian_word(bytes), 0, 16));
}

/* larl %r1, slot; lg %r1, 0(%r1) */
static size_t read_stub(const struct stub_code *stub, uint64_t *slot)
{
    if (stub->size < 12 || memcmp(stub->bytes, "\xc0\x10", 2) != 0 ||
        memcmp(stub->bytes + 6, "\xe3\x10\x10\x00\x00\x04", 6) != 0)
        return 0;
    *slot = branch_target(stub->bytes, 0, stub->address);
    return 12;
}

static const struct arch_linkage linkage = {
    .branch_target = branch_target,
    .signal_returns = {{2, {0x0a, 119}}, {2, {0x0a, 173}}},
    .read_stub = read_stub,
    .stub_alignment = 32,
    .indirect_relocation = R_390_IRELATIVE,
};

static const struct arch_harness harness = {
    .macro = "__s390x__",
    .baseline = "-march=z196",
    .definitions = "#define takt_real_bytes 8\n"
                   "#ifdef __VX__\n#define takt_vector_operand \"v\"\n"
                   "#define takt_vector_bytes 16\n"
                   "#else\n#define takt_vector_operand \"f\"\n"
                   "#define takt_vector_bytes 0\n#endif\n",
    .register_loop = "aghi %0, -1\\n jgne %l[takt_top]",
    .memory_loop = "agsi %0, -1\\n jgne %l[takt_top]",
    .memory_start = "",
    .memory_operands = "\"S\"(takt_iterations)",
    .loop_clobbers = "",
    .counter = "r10",
    .entry = "stmg %r6, %r15, 48(%r15)\n lay %r15, -8192(%r15)\n"
             "stg %r2, 4096(%r15)\n"
             ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14\n"
             "larl %r\\n, takt_middle\n.endr\n",
    .loop = "agsi 4096(%r15), -1\n jgne takt_top\n",
    .exit = "lmg %r6, %r15, 8240(%r15)\n br %r14\n",
};

extern const struct arch_results results_s390x;

const struct arch arch_s390x = {
    .name = "s390x",
    .elf_machine = EM_S390,
    .word_bytes = 8,
    .is_big_endian = true,
    .llvm = {.triple = "s390x-unknown-linux-gnu",
             .cpu = "z16",
             .plain_model = "z15",
             .no_op = "nopr %r0"},
    .qemu = "qemu-s390x",
    .guest_cpu = "max",
    .gnu_triple = "s390x-linux-gnu",
    .debian_name = "s390x",
    .default_cpu = "z15",
    .syscalls = {.mmap = 90, .munmap = 91, .mremap = 163, .execve = 11, .execveat = 354},
    /* A plain branch takes no unit, and the one that this takes must not pass for a store's. */
    .samples = {.load = "LG",
                .store = "STG",
                .vector_load = "VL",
                .add = "AGR",
                .vector_add = "VAF",
                .branch = "CRJ"},
    .results = &results_s390x,
    .linkage = &linkage,
    .harness = &harness,
    .name_register = name_register,
    .interpret = interpret,
};
