#include "machine/isa/arch.h"
#include "machine/isa/interpret.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONDITION = REGISTER_SPECIAL, /* eight fields, renamed apart */
    LINK = CONDITION + 8,
    COUNT,
    /* The floating-point registers are the first 32 vector registers, and these are the rest. */
    ALTIVEC,
    ALTIVEC_COUNT = REGISTER_COUNT - ALTIVEC,
};

static struct register_name one(unsigned long number, uint8_t bytes)
{
    return (struct register_name){.count = 1, .numbers = {(uint8_t)number}, .bytes = bytes};
}

static unsigned long vector(unsigned long number)
{
    return number < 32 ? REGISTER_VECTOR + number : ALTIVEC + (number - 32) % ALTIVEC_COUNT;
}

static struct register_name name_register(const char *name)
{
    unsigned long number = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
    if (glob_matches_any("LR LR8", name))
        return one(LINK, 8);
    if (glob_matches_any("CTR CTR8", name))
        return one(COUNT, 8);
    if (glob_matches_any("CARRY XER", name))
        return one(REGISTER_FLAGS, 8);
    if (glob_matches_any("CR*", name))
        return one(CONDITION + number, 1);
    if (glob_matches_any("VSRp*", name))
        return (struct register_name){
            .count = 2,
            .numbers = {(uint8_t)vector(2 * number), (uint8_t)vector(2 * number + 1)},
            .bytes = 16};
    if (glob_matches_any("VSL* VF*", name))
        return name[1] == 'S' ? one(vector(number), 16) : one(vector(32 + number), 8);
    if (!name[0] || !isdigit((unsigned char)name[1]))
        return (struct register_name){0};
    if (name[0] == 'R' || name[0] == 'X')
        return one(REGISTER_INTEGER + number, 8);
    if (name[0] == 'F' || name[0] == 'V')
        return name[0] == 'F' ? one(vector(number), 8) : one(vector(32 + number), 16);
    return (struct register_name){0};
}

/* LLVM has many names for a conditional branch, and its general ones claim to use every register
 * that any might. The encoding is plainer. */
static bool interpret_branch(uint32_t word, struct instruction *instruction)
{
    enum {
        CONDITIONAL = 16,
        UNCONDITIONAL = 18,
        EXTENDED = 19,
        TO_LINK = 16,
        TO_COUNT = 528,
        IGNORES_CONDITION = 16,
        KEEPS_COUNT = 4,
        ALWAYS = IGNORES_CONDITION | KEEPS_COUNT,
    };
    unsigned primary = word >> 26, extended = primary == EXTENDED ? word >> 1 & 1023 : 0;
    bool is_indirect = extended == TO_LINK || extended == TO_COUNT, links = word & 1;
    if (primary != CONDITIONAL && primary != UNCONDITIONAL && !is_indirect)
        return false;
    unsigned options = primary == UNCONDITIONAL ? ALWAYS : word >> 21 & ALWAYS;
    if (!(options & IGNORES_CONDITION))
        register_set_add(&instruction->reads, CONDITION + (word >> 18 & 7));
    if (!(options & KEEPS_COUNT)) {
        register_set_add(&instruction->reads, COUNT);
        register_set_add(&instruction->writes, COUNT);
        instruction->variant = ".count";
    }
    if (links)
        register_set_add(&instruction->writes, LINK);
    if (is_indirect) {
        instruction->is_predicated = options != ALWAYS;
        register_set_add(&instruction->reads, extended == TO_LINK ? LINK : COUNT);
        instruction->flow = links                 ? FLOW_INDIRECT_CALL
                            : extended == TO_LINK ? FLOW_RETURN
                                                  : FLOW_INDIRECT_JUMP;
    } else if (options != ALWAYS) {
        instruction->flow = FLOW_CONDITIONAL;
    } else {
        /* `bcl 20, 31` only finds its own address. */
        instruction->flow = links && primary == UNCONDITIONAL ? FLOW_CALL : FLOW_JUMP;
    }
    instruction->costing = COSTING_TWIN;
    strcpy(instruction->twin, "B");
    return true;
}

static uint8_t access_bytes(const struct raw_instruction *raw, const struct register_name *data)
{
    if (data->bytes == 16)
        return (uint8_t)(16 * data->count);
    if (raw_is(raw, "*LB* *STB*"))
        return 1;
    return raw_is(raw, "*LH* *STH*") ? 2 : raw_is(raw, "*LW* *STW* *FS*") ? 4 : 8;
}

/* The last two operands are a displacement and a base, or a base and an index. */
static void interpret_memory(const struct raw_instruction *raw, struct instruction *instruction)
{
    unsigned end = 0;
    while (end < raw->operand_count && !raw->operands[end].is_implicit)
        end++;
    if (end < 2)
        return;
    const struct raw_operand *first = &raw->operands[end - 2], *last = first + 1;
    interpret_plainly(raw, end - 2, instruction);
    instruction->costing = COSTING_FREE;
    instruction->loads = raw_is(raw, "L* PL*");
    bool zeroes_line = raw_is(raw, "DCBZ DCBZL");
    instruction->stores = zeroes_line || raw_is(raw, "ST* PST*");
    if (!instruction->loads && !instruction->stores) {
        instruction->hides_address = instruction->is_prefetch = true;
        return;
    }
    int32_t constant = raw->size == 4 ? (int16_t)first->immediate : (int32_t)first->immediate;
    instruction->sum = (struct sum){.base = last->name.numbers[0], .displacement = constant};
    if (first->name.count)
        instruction->sum = (struct sum){
            .base = first->name.numbers[0], .index = last->name.numbers[0], .scale = 1};
    if (zeroes_line) {
        instruction->access_bytes = 128;
        instruction->hides_address = HIDDEN_BY_8;
        return;
    }
    bool updates = raw_is(raw, "*U *UX");
    const struct register_name *data = &raw->operands[updates && instruction->stores].name;
    instruction->accesses_vector = !register_is_integer(data->numbers[0]);
    instruction->access_bytes = access_bytes(raw, data);
    instruction->extends_sign = raw_is(raw, "LHA LHAU* LHAX LWA LWAUX LWAX");
    if (updates) {
        instruction->written_back = instruction->sum.base;
        instruction->base_step = (int16_t)constant;
        register_set_remove(&instruction->writes, instruction->written_back);
    }
}

static void interpret_sum(const struct raw_instruction *raw, struct instruction *instruction)
{
    bool moves = raw_is(raw, "OR") && instruction->reads.count == 1;
    if (!moves && !raw_is(raw, "ADDI"))
        return;
    instruction->idiom = moves ? IDIOM_MOVE : IDIOM_NONE;
    instruction->computes_sum = true;
    instruction->sum = (struct sum){.base = raw->operands[1].name.numbers[0],
                                    .displacement = (int16_t)raw->operands[2].immediate};
}

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    if (raw_is(raw, "NOP")) {
        instruction->idiom = IDIOM_NOP;
        return;
    }
    if (interpret_branch(little_endian_word(raw->bytes), instruction))
        return;
    if (raw_is(raw, "L* PL* ST* PST* DCB* ICB*") &&
        !raw_is(raw, "LI LI8 LIS* LVS* *LA* PLI* LXVKQ")) {
        interpret_memory(raw, instruction);
        return;
    }
    interpret_plainly(raw, RAW_MAX_OPERANDS, instruction);
    /* LLVM marks whatever has side effects as both. */
    instruction->loads = instruction->stores = false;
    instruction->flow = FLOW_NEXT;
    instruction->is_syscall = raw_is(raw, "SC SCV");
    if (instruction->is_syscall || raw_is(raw, "ISYNC"))
        instruction->ordering = ORDERING_SERIALISE;
    if (raw_is(raw, "SYNC* EnforceIEIO"))
        instruction->ordering = ORDERING_ATOMIC;
    /* These write one bit of a field, and keep the rest. */
    if (raw_is(raw, "CR*"))
        register_set_add_name(&instruction->reads, &raw->operands[0].name);
    interpret_sum(raw, instruction);
}

static uint64_t branch_target(const uint8_t *bytes, unsigned size, uint64_t end)
{
    uint32_t word = little_endian_word(bytes);
    bool is_long = word >> 26 == 18, is_absolute = word & 2;
    return (is_absolute ? 0 : end - size) + 4 * signed_field(word, 2, is_long ? 24 : 14);
}

/* std r2, 24(r1); [addis r12, r2, upper]; ld r12, lower(r12 or r2); mtctr r12; bctr */
static size_t read_stub(const struct stub_code *stub, uint64_t *slot)
{
    if (stub->size < 20 || little_endian_word(stub->bytes) != 0xf8410018)
        return 0;
    uint32_t upper = little_endian_word(stub->bytes + 4);
    bool is_far = upper >> 16 == 0x3d82;
    const uint8_t *load = stub->bytes + (is_far ? 8 : 4);
    if (little_endian_word(load) >> 16 != (is_far ? 0xe98c : 0xe982) ||
        little_endian_word(load + 4) != 0x7d8903a6 || little_endian_word(load + 8) != 0x4e800420)
        return 0;
    *slot = stub->got + (is_far ? signed_field(upper, 0, 16) << 16 : 0) +
            signed_field(little_endian_word(load), 0, 16);
    return is_far ? 20 : 16;
}

static const struct arch_linkage linkage = {
    .branch_target = branch_target,
    /* [addi r1, r1, 128] li r0, 172 */
    .signal_returns = {{4, {172, 0, 0, 0x38}}, {8, {128, 0, 0x21, 0x38, 172, 0, 0, 0x38}}},
    .local_entry = 8,
    .read_stub = read_stub,
    .stub_alignment = 4,
    .indirect_relocation = R_PPC64_IRELATIVE,
};

#define SAVED(operation)                                                                           \
    ".irp n, 2, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, "          \
    "31\n" operation " \\n, 4096 + 8 * \\n(1)\n.endr\n"

static const struct arch_harness harness = {
    .macro = "__powerpc64__",
    .baseline = "-mcpu=power8",
    .vector_header = "altivec.h",
    .vector_words = "\\bvec_\\w+\\s*\\(",
    .definitions = "#define takt_vector_operand \"wa\"\n"
                   "#define takt_real_bytes 8\n"
                   "#define takt_vector_bytes 16\n",
    .register_loop = "addic. %0, %0, -1\\n bne 0, %l[takt_top]",
    .memory_loop = "ld%X0 12, %0\\n addic. 12, 12, -1\\n std%X0 12, %0\\n bne 0, %l[takt_top]",
    .memory_start = "",
    .memory_operands = "\"m\"(takt_iterations)",
    .loop_clobbers = ", \"r12\", \"xer\"",
    .counter = "r29",
    /* clang-format off */
    .entry = "mflr 0\n std 0, 16(1)\n stdu 1, -8192(1)\n"
             SAVED("std")
             "std 3, 4096(1)\n"
             "bcl 20, 31, 1f\n1: mflr 3\n"
             "addis 3, 3, (takt_middle - 1b)@ha\n addi 3, 3, (takt_middle - 1b)@l\n"
             ".irp n, 0, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, "
             "25, 26, 27, 28, 29, 30, 31\n mr \\n, 3\n.endr\n",
    /* clang-format on */
    .loop = "std 31, 4104(1)\n"
            "ld 31, 4096(1)\n addi 31, 31, -1\n std 31, 4096(1)\n cmpdi 5, 31, 0\n"
            "ld 31, 4104(1)\n"
            "bne 5, takt_top\n",
    .exit = SAVED("ld") "addi 1, 1, 8192\n ld 0, 16(1)\n mtlr 0\n blr\n",
};

extern const struct arch_results results_ppc64le;

const struct arch arch_ppc64le = {
    .name = "ppc64le",
    .elf_machine = EM_PPC64,
    .word_bytes = 8,
    .llvm = {.triple = "powerpc64le-unknown-linux-gnu", .cpu = "pwr10", .plain_model = "pwr9"},
    .qemu = "qemu-ppc64le",
    .guest_cpu = "power9",
    .gnu_triple = "powerpc64le-linux-gnu",
    .debian_name = "ppc64el",
    .default_cpu = "pwr9",
    .instruction_bytes = 4,
    .syscalls = {.mmap = 90, .munmap = 91, .mremap = 163, .execve = 11, .execveat = 362},
    .samples = {.load = "LD",
                .store = "STD",
                .vector_load = "LXVD2X",
                .add = "ADD4",
                .vector_add = "VADDUWM",
                .branch = "B"},
    .results = &results_ppc64le,
    .linkage = &linkage,
    .harness = &harness,
    .name_register = name_register,
    .interpret = interpret,
};
