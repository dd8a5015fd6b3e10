#include "machine/isa/arch.h"
#include "machine/isa/interpret.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    RETURN_ADDRESS = REGISTER_INTEGER + 1,
    OTHER_LINK = REGISTER_INTEGER + 5, /* t0, for the routines that save registers */
    /* The vector extension has a register file of its own. */
    WIDE_VECTOR = REGISTER_SPECIAL,
    VECTOR_BYTES = 16,
};

/* X5, F10_D, V8 or the group V8M2, for which its first register stands. */
static struct register_name name_register(const char *name)
{
    if (!name[0] || !strchr("XFV", name[0]) || !isdigit((unsigned char)name[1]))
        return (struct register_name){0};
    unsigned long number = strtoul(name + 1, NULL, 10);
    if (name[0] == 'X' && number == 0)
        return (struct register_name){.bytes = 8};
    number += name[0] == 'X' ? REGISTER_INTEGER : name[0] == 'F' ? REGISTER_VECTOR : WIDE_VECTOR;
    return (struct register_name){
        .count = 1, .numbers = {(uint8_t)number}, .bytes = name[0] == 'V' ? VECTOR_BYTES : 8};
}

static bool is_link(unsigned number)
{
    return number == RETURN_ADDRESS || number == OTHER_LINK;
}

/* Only its registers tell whether a jump is a call or a return. */
static enum flow flow_of_jump(const struct raw_instruction *raw,
                              const struct instruction *instruction)
{
    bool links = is_link(instruction->writes.numbers[0]);
    if (raw_is(raw, "JAL C_J"))
        return links ? FLOW_CALL : FLOW_JUMP;
    if (links)
        return FLOW_INDIRECT_CALL;
    return is_link(instruction->reads.numbers[0]) ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
}

static uint8_t scalar_bytes(const struct raw_instruction *raw)
{
    if (raw_is(raw, "*LB* *SB"))
        return 1;
    return raw_is(raw, "*LH* *SH") ? 2 : raw_is(raw, "*LW* *SW *SWSP *_W*") ? 4 : 8;
}

static void interpret_memory(const struct raw_instruction *raw, struct instruction *instruction)
{
    bool is_atomic = raw_is(raw, "AMO*"), is_vector = raw->opcode[0] == 'V';
    /* LLVM 21 moved the address of these behind their data. Where it is last, it is marked. */
    unsigned base = 1;
    if (is_atomic || raw_is(raw, "SC_*"))
        base = raw->operands[2].is_memory ? 2 : 1;
    uint8_t pointer = raw->operands[base].name.numbers[0];
    instruction->reads = instruction->address = (struct register_set){0};
    register_set_add(&instruction->address, pointer);
    for (unsigned i = 0; i < raw->operand_count; i++)
        if (i != base && !raw->operands[i].is_written)
            register_set_add_name(&instruction->reads, &raw->operands[i].name);
    instruction->sum =
        (struct sum){.base = pointer, .displacement = (int32_t)raw->operands[2].immediate};
    instruction->access_bytes = is_vector ? VECTOR_BYTES : scalar_bytes(raw);
    instruction->accesses_vector =
        is_vector || register_is_vector(raw->operands[0].name.numbers[0]);
    instruction->extends_sign = raw_is(raw, "LB LH");
    instruction->costing = is_atomic || is_vector ? COSTING_OWN : COSTING_FREE;
    instruction->ordering = is_atomic ? ORDERING_ATOMIC : ORDERING_NONE;
}

static void interpret_sum(const struct raw_instruction *raw, struct instruction *instruction)
{
    if (!raw_is(raw, "ADDI C_ADDI C_ADDI16SP C_ADDI4SPN C_MV") || !instruction->reads.count)
        return;
    int32_t constant = (int32_t)raw->operands[2].immediate;
    instruction->computes_sum = true;
    instruction->sum =
        (struct sum){.base = instruction->reads.numbers[0], .displacement = constant};
    instruction->idiom = constant ? IDIOM_NONE : IDIOM_MOVE;
}

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    if (raw_is(raw, "C_NOP") || (raw_is(raw, "ADDI") && !raw->operands[0].name.count)) {
        instruction->idiom = IDIOM_NOP;
        return;
    }
    interpret_plainly(raw, RAW_MAX_OPERANDS, instruction);
    if (raw_is(raw, "JAL JALR C_J C_JR C_JALR")) {
        instruction->flow = flow_of_jump(raw, instruction);
    } else if (raw_is(raw, "ECALL FENCE* CSR* PREFETCH* CBO*")) {
        instruction->loads = instruction->stores = false;
        instruction->is_syscall = raw_is(raw, "ECALL");
        instruction->is_prefetch = raw_is(raw, "PREFETCH*");
        instruction->hides_address = raw_is(raw, "PREFETCH* CBO*");
        if (raw_is(raw, "ECALL FENCE*"))
            instruction->ordering =
                raw_is(raw, "ECALL FENCE_I") ? ORDERING_SERIALISE : ORDERING_ATOMIC;
        if (raw_is(raw, "FENCE*"))
            instruction->costing = COSTING_FREE;
    } else if (instruction->loads || instruction->stores) {
        interpret_memory(raw, instruction);
    } else {
        interpret_sum(raw, instruction);
    }
}

/* auipc t3, upper; ld t3, lower(t3) */
static size_t read_stub(const struct stub_code *stub, uint64_t *slot)
{
    if (stub->size < 8)
        return 0;
    uint32_t upper = little_endian_word(stub->bytes), load = little_endian_word(stub->bytes + 4);
    if ((upper & 0xfff) != 0xe17 || (load & 0xfffff) != 0xe3e03)
        return 0;
    *slot = stub->address + (signed_field(upper, 12, 20) << 12) + signed_field(load, 20, 12);
    return 8;
}

static const struct arch_linkage linkage = {
    .signal_returns = {{4, {0x93, 0x08, 0xb0, 0x08}}}, /* li a7, 139 */
    .read_stub = read_stub,
    .stub_alignment = 16,
    .indirect_relocation = R_RISCV_IRELATIVE,
};

#define SAVED(operation)                                                                           \
    ".irp n, 1, 3, 4, 8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27\n" operation                    \
    " x\\n, 1536 + 8 * \\n(sp)\n.endr\n"

static const struct arch_harness harness = {
    .macro = "__riscv",
    .baseline = "-march=rv64gc",
    .definitions = "#define takt_vector_operand \"f\"\n"
                   "volatile unsigned long takt_left;\n"
                   "#define takt_real_bytes 8\n"
                   "#define takt_vector_bytes 0\n",
    .register_loop = "addi %0, %0, -1\\n bnez %0, %l[takt_top]",
    .memory_loop = "lla t5, takt_left\\n ld t6, (t5)\\n addi t6, t6, -1\\n sd t6, (t5)\\n "
                   "bnez t6, %l[takt_top]",
    .memory_start = "takt_left = takt_iterations;",
    .memory_operands = "",
    .loop_clobbers = ", \"t5\", \"t6\"",
    .counter = "s11",
    /* clang-format off */
    .entry = "addi sp, sp, -2032\n"
             SAVED("sd")
             "sd a0, 1536(sp)\n"
             "lla x1, takt_middle\n"
             ".irp n, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, "
             "25, 26, 27, 28, 29, 30, 31\n mv x\\n, x1\n.endr\n",
    /* clang-format on */
    /* Without flags the count cannot give back its register, so it takes the return address's. */
    .loop = "ld ra, 1536(sp)\n addi ra, ra, -1\n sd ra, 1536(sp)\n bnez ra, takt_top\n",
    .exit = SAVED("ld") "addi sp, sp, 2032\n ret\n",
};

extern const struct arch_results results_riscv64;

const struct arch arch_riscv64 = {
    .name = "riscv64",
    .elf_machine = EM_RISCV,
    .word_bytes = 8,
    .llvm = {.triple = "riscv64-unknown-linux-gnu",
             .cpu = "generic-rv64",
             /* With Zcb, the assembler would choose short forms that few CPUs have. */
             .features = "+m,+a,+f,+d,+c,+v,+zifencei,+zba,+zbb,+zbc,+zbs,+zfa,+zfh,+zicond,"
                         "+zicbom,+zicbop,+zicboz,+zihintpause",
             .plain_model = "sifive-u74"},
    .qemu = "qemu-riscv64",
    .guest_cpu = "rv64",
    .gnu_triple = "riscv64-linux-gnu",
    .debian_name = "riscv64",
    .default_cpu = "sifive-u74",
    .syscalls = {.mmap = 222, .munmap = 215, .mremap = 216, .execve = 221, .execveat = 281},
    .samples = {.load = "LD",
                .store = "SD",
                .vector_load = "FLD",
                .add = "ADD",
                .vector_add = "FADD_D",
                .branch = "BEQ"},
    .results = &results_riscv64,
    .linkage = &linkage,
    .harness = &harness,
    .name_register = name_register,
    .interpret = interpret,
};
