/* 32-bit MIPS with the o32 ABI, in either byte order. */
#include "machine/isa/arch.h"
#include "machine/isa/interpret.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    RETURN_ADDRESS = REGISTER_INTEGER + 31,
    LOW = REGISTER_SPECIAL,
    HIGH,
};

static struct register_name name_register(const char *name)
{
    static const char *const integers[32] = {"",   "AT", "V0", "V1", "A0", "A1", "A2", "A3",
                                             "T0", "T1", "T2", "T3", "T4", "T5", "T6", "T7",
                                             "S0", "S1", "S2", "S3", "S4", "S5", "S6", "S7",
                                             "T8", "T9", "K0", "K1", "GP", "SP", "FP", "RA"};
    for (uint8_t number = 1; number < 32; number++)
        if (strcmp(name, integers[number]) == 0)
            return (struct register_name){1, {REGISTER_INTEGER + number}, .bytes = 4};
    if (strcmp(name, "LO0") == 0 || strcmp(name, "HI0") == 0)
        return (struct register_name){1, {name[0] == 'L' ? LOW : HIGH}, .bytes = 4};
    if (strcmp(name, "AC0") == 0)
        return (struct register_name){2, {LOW, HIGH}, .bytes = 4};
    if (strncmp(name, "FCC", 3) == 0)
        return (struct register_name){1, {REGISTER_FLAGS}, .bytes = 4};
    if (!name[0] || !strchr("FD", name[0]) || !isdigit((unsigned char)name[1]))
        return (struct register_name){0};
    /* D1 is the pair of F2 and F3, and D1_64 is F1 at twice the width. */
    char *suffix;
    long number = strtol(name + 1, &suffix, 10);
    number *= name[0] == 'D' && !*suffix ? 2 : 1;
    return (struct register_name){
        1, {(uint8_t)(REGISTER_VECTOR + number)}, .bytes = name[0] == 'D' ? 8 : 4};
}

static void interpret_memory(const struct raw_instruction *raw, struct instruction *instruction)
{
    /* A conditional store also has a result, which comes before its data. */
    unsigned base = raw_is(raw, "SC") ? 2 : 1;
    const struct raw_operand *operands = raw->operands;
    interpret_plainly(raw, RAW_MAX_OPERANDS, instruction);
    instruction->loads = raw->opcode[0] == 'L';
    instruction->stores = !instruction->loads;
    instruction->costing = COSTING_FREE;
    instruction->accesses_vector = register_is_vector(operands[0].name.numbers[0]);
    instruction->access_bytes = operands[0].name.bytes == 8 ? 8 : 4;
    instruction->extends_sign = raw_is(raw, "LB LH");
    instruction->extends_zero = raw_is(raw, "LBu LHu");
    instruction->address = instruction->reads = (struct register_set){0};
    register_set_add_name(&instruction->address, &operands[base].name);
    register_set_add_name(&instruction->address, &operands[base + 1].name);
    if (instruction->stores || raw_is(raw, "LWL LWR"))
        register_set_add_name(&instruction->reads, &operands[0].name);
    instruction->is_indexed = instruction->address.count > 1;
    instruction->sum = (struct sum){.base = operands[base].name.numbers[0],
                                    .index = operands[base + 1].name.numbers[0],
                                    .scale = 1,
                                    .displacement = (int32_t)operands[base + 1].immediate};
}

static enum flow flow_of(const struct raw_instruction *raw, enum flow stated)
{
    enum {
        PAST_THE_SLOT = 8
    };
    const struct raw_operand *operands = raw->operands;
    bool tests_zero = operands[0].is_register && !operands[0].name.count;
    if (raw_is(raw, "JR JR_HB"))
        return operands[0].name.numbers[0] == RETURN_ADDRESS ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
    if (raw_is(raw, "JALR JALR_HB"))
        return FLOW_INDIRECT_CALL;
    /* Position-independent code links, without calling, to find its own address. */
    if (raw_is(raw, "BGEZAL* BLTZAL*"))
        return operands[1].immediate == PAST_THE_SLOT || (tests_zero && raw_is(raw, "BLTZAL*"))
                   ? FLOW_CONDITIONAL
                   : FLOW_CALL;
    if (raw_is(raw, "BEQ") && tests_zero && !operands[1].name.count)
        return FLOW_JUMP;
    return raw->has_delay_slot ? stated : FLOW_NEXT;
}

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    const struct raw_operand *operands = raw->operands;
    if (raw_is(raw, "LB LBu LH LHu LW LWL LWR LL LWC1 LDC1* L*XC1* "
                    "SB SH SW SWL SWR SC SWC1 SDC1* S*XC1*")) {
        interpret_memory(raw, instruction);
        return;
    }
    instruction->hides_address = instruction->is_prefetch = raw_is(raw, "PREF");
    interpret_plainly(raw, instruction->is_prefetch ? 0 : RAW_MAX_OPERANDS, instruction);
    instruction->loads = instruction->stores = false;
    instruction->flow = flow_of(raw, instruction->flow);
    instruction->is_predicated = raw_is(raw, "BGEZAL* BLTZAL*") && operands[0].name.count;
    instruction->is_syscall = raw_is(raw, "SYSCALL");
    if (instruction->is_syscall || raw_is(raw, "SYNC"))
        instruction->ordering = instruction->is_syscall ? ORDERING_SERIALISE : ORDERING_ATOMIC;
    if (raw_is(raw, "SLL") && !operands[0].name.count)
        instruction->idiom = IDIOM_NOP;
    /* LLVM has the plain multiply spoil the accumulator, which nothing may then read. */
    if (raw_is(raw, "MUL"))
        instruction->writes.count = operands[0].name.count;
    if (raw_is(raw, "MFLO MFHI"))
        instruction->reads = (struct register_set){1, {raw_is(raw, "MFLO") ? LOW : HIGH}};
    instruction->computes_sum = raw_is(raw, "ADDiu");
    if (instruction->computes_sum)
        instruction->sum = (struct sum){.base = operands[1].name.numbers[0],
                                        .displacement = (int32_t)operands[2].immediate};
}

static const char *foreign_variant(uint32_t elf_flags)
{
    /* Debian 12's <elf.h> does not name these. */
    const uint32_t micromips = 0x02000000, mips16 = 0x04000000, release_6 = 0x90000000;
    if (elf_flags & EF_MIPS_ABI2)
        return "MIPS with the n32 ABI";
    if ((elf_flags & EF_MIPS_ARCH) >= release_6)
        return "MIPS release 6";
    if (elf_flags & micromips)
        return "microMIPS";
    return elf_flags & mips16 ? "MIPS16" : NULL;
}

static const struct arch_linkage big_linkage = {
    .signal_returns = {{4, {0x24, 0x02, 0x10, 0x17}}, {4, {0x24, 0x02, 0x10, 0x61}}}};
static const struct arch_linkage little_linkage = {
    .signal_returns = {{4, {0x17, 0x10, 0x02, 0x24}}, {4, {0x61, 0x10, 0x02, 0x24}}}};

#define SAVED(operation)                                                                           \
    ".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 28, 30, 31\n" operation                               \
    " $\\n, 4096 + 4 * \\n($sp)\n.endr\n"

/* Around a block, the count borrows the assembler's own register, $1. */
static const struct arch_harness harness = {
    .macro = "__mips__",
    .baseline = "-march=mips32r2",
    /* GCC takes the latch for short here, and its usual ordering of blocks would copy it. */
    .definitions = "#if defined __OPTIMIZE__ && !defined __clang__\n"
                   "#pragma GCC optimize(\"reorder-blocks-algorithm=simple\")\n#endif\n"
                   "#define takt_vector_operand \"f\"\n"
                   "#define takt_real_bytes 8\n"
                   "#define takt_vector_bytes 0\n",
    .register_loop = "addiu %0, %0, -1\\n bnez %0, %l[takt_top]",
    .memory_loop = "lw $24, %0\\n addiu $24, $24, -1\\n sw $24, %0\\n .set push\\n .set noreorder"
                   "\\n bnez $24, %l[takt_top]\\n nop\\n .set pop",
    .memory_start = "",
    .memory_operands = "\"m\"(takt_iterations)",
    .loop_clobbers = ", \"$24\"",
    .counter = "$23",
    /* clang-format off */
    .entry = ".set noat\n.set noreorder\n"
             "addiu $sp, $sp, -8192\n"
             SAVED("sw")
             "sw $4, 4096($sp)\n"
             "lui $2, %hi(takt_middle)\n addiu $2, $2, %lo(takt_middle)\n"
             ".irp n, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, "
             "24, 25, 28, 30\n move $\\n, $2\n.endr\n",
    .loop = "lw $1, 4096($sp)\n addiu $1, $1, -1\n bnez $1, takt_top\n sw $1, 4096($sp)\n",
    .exit = SAVED("lw") "jr $31\n addiu $sp, $sp, 8192\n",
    /* clang-format on */
};

extern const struct arch_results results_mips;

#define EITHER_ORDER(word)                                                                         \
    .name = #word, .elf_machine = EM_MIPS, .word_bytes = 4,                                        \
    .llvm = {.triple = #word "-unknown-linux-gnu", .cpu = "mips32r2", .plain_model = "mips32r2"},  \
    .qemu = "qemu-" #word, .guest_cpu = "24Kf", .gnu_triple = #word "-linux-gnu",                  \
    .debian_name = #word, .default_cpu = "24kf", .instruction_bytes = 4,                           \
    .syscalls = {.mmap = 4210, .munmap = 4091, .mremap = 4167, .execve = 4011, .execveat = 4356},  \
    .samples = {.load = "LW",                                                                      \
                .store = "SW",                                                                     \
                .vector_load = "LDC1",                                                             \
                .add = "ADDu",                                                                     \
                .vector_add = "FADD_D32",                                                          \
                .branch = "BNE"},                                                                  \
    .results = &results_mips, .harness = &harness, .name_register = name_register,                 \
    .interpret = interpret, .foreign_variant = foreign_variant

const struct arch arch_mips = {
    EITHER_ORDER(mips),
    .is_big_endian = true,
    .linkage = &big_linkage,
};

const struct arch arch_mipsel = {
    EITHER_ORDER(mipsel),
    .cpus_of = &arch_mips,
    .linkage = &little_linkage,
};
