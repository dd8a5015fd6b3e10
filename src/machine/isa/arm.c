/* 32-bit Arm with hardware floating point. LLVM starts the names of Thumb opcodes with t or t2. */
#include "machine/isa/arm.h"

#include "machine/isa/interpret.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    STACK_POINTER = REGISTER_INTEGER + 13,
    LINK,
    /* The upper halves of D0 to D15, which scalar code uses apart from the lower ones. */
    ODD_SINGLE = REGISTER_SPECIAL,
    FLOAT_FLAGS = ODD_SINGLE + 16,
};

static void add_number(struct register_name *name, unsigned long number, uint8_t bytes)
{
    if (name->count < sizeof name->numbers)
        name->numbers[name->count++] = (uint8_t)number;
    name->bytes = bytes;
}

/* `text` may be a tuple, as in D0_D2. */
static struct register_name name_register(const char *text)
{
    struct register_name name = {.is_program_counter = strcmp(text, "PC") == 0};
    if (strcmp(text, "CPSR") == 0 || strcmp(text, "FPSCR_NZCV") == 0)
        add_number(&name, text[0] == 'C' ? REGISTER_FLAGS : FLOAT_FLAGS, 4);
    if (strcmp(text, "SP") == 0 || strcmp(text, "LR") == 0)
        add_number(&name, text[0] == 'S' ? STACK_POINTER : LINK, 4);
    for (char *end; text[0] && isdigit((unsigned char)text[1]); text = end + (*end == '_')) {
        unsigned long number = strtoul(text + 1, &end, 10);
        if (text[0] == 'R')
            add_number(&name, REGISTER_INTEGER + number, 4);
        if (text[0] == 'S')
            add_number(&name, (number % 2 ? ODD_SINGLE : REGISTER_VECTOR) + number / 2, 4);
        if (text[0] == 'D')
            add_number(&name, REGISTER_VECTOR + number, 8);
        for (unsigned half = 0; text[0] == 'Q' && half < 2; half++)
            add_number(&name, REGISTER_VECTOR + 2 * number + half, 8);
    }
    return name;
}

static bool is_integer(const struct raw_operand *operand)
{
    return register_is_integer(operand->name.numbers[0]) || operand->name.is_program_counter;
}

/* Where the base of the address is among the operands; past them if it is implied. */
static unsigned find_base(const struct raw_instruction *raw)
{
    unsigned data = raw_is(raw, "STRD* t2STRD* t2STREXD t2STLEXD") ? 2 : raw_is(raw, "*STR* *STL*");
    if (raw->opcode[0] == 'V')
        data = 0;
    for (unsigned i = 0; i < raw->operand_count && !raw_is(raw, "tPUSH tPOP"); i++)
        if (is_integer(&raw->operands[i]) && !raw->operands[i].is_written && !data--)
            return i;
    return raw->operand_count;
}

static void interpret_sum(const struct raw_instruction *raw, unsigned base,
                          struct instruction *instruction)
{
    int64_t offset = base + 1 < raw->operand_count ? raw->operands[base + 1].immediate : 0;
    int64_t unit = raw_is(raw, "tLDRi tSTRi *spi") ? 4
                   : raw_is(raw, "*RHi")           ? 2
                                                   : raw_is(raw, "*i12 *i8 *RBi");
    instruction->sum = (struct sum){.base = instruction->address.numbers[0],
                                    .index = instruction->address.numbers[1],
                                    .scale = 1,
                                    .displacement = (int32_t)(offset * unit)};
    if (!instruction->written_back)
        return;
    bool descends = raw_is(raw, "tPUSH *DB_UPD") ||
                    (instruction->stores && instruction->written_back == STACK_POINTER);
    instruction->base_step = (int16_t)(instruction->access_bytes * (descends ? -1 : 1));
    instruction->sum.displacement = descends ? instruction->base_step : 0;
}

/* Returns whether it loads the program counter. */
static bool interpret_memory(const struct raw_instruction *raw, struct instruction *instruction)
{
    bool has_list = raw_is(raw, "*LDM* *STM* tPUSH tPOP"), jumps = false;
    unsigned base = find_base(raw), bytes = 0;
    instruction->loads = raw_is(raw, "LD* tLD* t2LD* VLD* tPOP");
    instruction->stores = !instruction->loads;
    instruction->costing = raw_is(raw, "VLD1* VLD2* VLD3* VLD4*") ? COSTING_TRANSFER : COSTING_FREE;
    if (raw_is(raw, "tPUSH tPOP"))
        register_set_add(&instruction->address, STACK_POINTER);
    if (raw_is(raw, "tPUSH tPOP tLDMIA *_PRE* *_POST* *_UPD *wb_*"))
        instruction->written_back =
            base < raw->operand_count ? raw->operands[base].name.numbers[0] : STACK_POINTER;
    for (unsigned i = 0; i < raw->operand_count; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        unsigned number = operand->name.numbers[0];
        if (!operand->is_register || operand->is_implicit || number == REGISTER_FLAGS ||
            (operand->is_written && number && number == instruction->written_back))
            continue;
        if (i == base || (i > base && !has_list && is_integer(operand))) {
            register_set_add_name(&instruction->address, &operand->name);
            continue;
        }
        bool is_result = operand->is_written || (has_list && instruction->loads);
        register_set_add_name(is_result ? &instruction->writes : &instruction->reads,
                              &operand->name);
        jumps |= is_result && operand->name.is_program_counter;
        if (is_result == instruction->loads)
            bytes +=
                operand->name.is_program_counter ? 4 : operand->name.bytes * operand->name.count;
    }
    instruction->access_bytes = (uint8_t)bytes;
    instruction->accesses_vector = raw->opcode[0] == 'V';
    instruction->is_indexed = instruction->address.count > 1 && !instruction->written_back;
    interpret_sum(raw, base, instruction);
    return jumps;
}

static enum flow flow_of(const struct raw_instruction *raw, const struct instruction *instruction,
                         bool writes_counter)
{
    if (raw_is(raw, "Bcc tB tBcc t2B t2Bcc B"))
        return instruction->is_predicated ? FLOW_CONDITIONAL : FLOW_JUMP;
    if (raw_is(raw, "tCBZ tCBNZ"))
        return FLOW_CONDITIONAL;
    if (raw_is(raw, "BL BL_pred BLXi tBL tBLXi"))
        return FLOW_CALL;
    if (raw_is(raw, "BLX BLX_pred tBLXr"))
        return FLOW_INDIRECT_CALL;
    if (!writes_counter && !raw_is(raw, "BX* tBX MOVPC* t2TBB t2TBH"))
        return FLOW_NEXT;
    bool returns = instruction->loads ? instruction->address.numbers[0] == STACK_POINTER
                                      : register_set_has(&instruction->reads, LINK);
    return returns || raw_is(raw, "BX_RET MOVPCLR") ? FLOW_RETURN : FLOW_INDIRECT_JUMP;
}

/* Returns whether it writes the program counter. */
static bool interpret_registers(const struct raw_instruction *raw, struct instruction *instruction)
{
    instruction->hides_address = instruction->is_prefetch = raw_is(raw, "PLD* PLI* t2PLD* t2PLI*");
    interpret_plainly(raw, instruction->is_prefetch ? 0 : RAW_MAX_OPERANDS, instruction);
    instruction->loads = raw_is(raw, "t2TBB t2TBH");
    instruction->stores = false;
    if (instruction->loads)
        instruction->address = instruction->reads;
    if (instruction->is_prefetch || instruction->loads)
        instruction->costing = COSTING_FREE;
    instruction->is_syscall = raw_is(raw, "SVC tSVC");
    if (instruction->is_syscall || raw_is(raw, "*ISB *DSB"))
        instruction->ordering = ORDERING_SERIALISE;
    if (raw_is(raw, "*DMB"))
        instruction->ordering = ORDERING_ATOMIC;
    if (raw_is(raw, "*HINT t2IT"))
        instruction->idiom = IDIOM_NOP;
    if (raw_is(raw, "t2IT"))
        instruction->governs = (uint8_t)(4 - __builtin_ctz(raw->bytes[0] | 8U));
    if (raw_is(raw, "BX_RET MOVPCLR"))
        register_set_add(&instruction->reads, LINK);
    if (raw->is_call)
        register_set_remove(&instruction->reads, STACK_POINTER);
    /* Within an IT block, the short forms leave the flags alone, unless they only compare. */
    if (raw->mode == MODE_GOVERNED && raw->size == 2 && !raw_is(raw, "tCM* tTST"))
        register_set_remove(&instruction->writes, REGISTER_FLAGS);
    return raw->operands[0].is_written && raw->operands[0].name.is_program_counter;
}

/* LLVM marks a condition by the flags among the explicit sources. */
static bool has_condition(const struct raw_instruction *raw)
{
    for (const struct raw_operand *at = raw->operands; at < raw->operands + raw->operand_count;
         at++)
        if (at->name.numbers[0] == REGISTER_FLAGS && !at->is_written && !at->is_implicit)
            return true;
    return raw->mode == MODE_GOVERNED;
}

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    bool writes_counter = raw_is(raw, "LD* ST* tLD* tST* t2LD* t2ST* VLD* VST* tPUSH tPOP")
                              ? interpret_memory(raw, instruction)
                              : interpret_registers(raw, instruction);
    instruction->is_predicated = has_condition(raw);
    instruction->flow = flow_of(raw, instruction, writes_counter);
    if (!instruction->is_predicated)
        return;
    /* If its condition fails, its results keep their old values. */
    register_set_add(&instruction->reads, REGISTER_FLAGS);
    for (unsigned i = 0; i < instruction->writes.count; i++)
        register_set_add(&instruction->reads, instruction->writes.numbers[i]);
}

extern const struct arch_results results_arm;

const struct arch arch_arm = {
    .name = "arm",
    .elf_machine = EM_ARM,
    .word_bytes = 4,
    .llvm = {.triple = "armv8a-unknown-linux-gnueabihf",
             .second_triple = "thumbv8a-unknown-linux-gnueabihf",
             .cpu = "cortex-a57",
             .plain_model = "cortex-a57"},
    .qemu = "qemu-arm",
    .guest_cpu = "cortex-a15",
    .gnu_triple = "arm-linux-gnueabihf",
    .debian_name = "armhf",
    .default_cpu = "cortex-a15",
    .syscalls = {.mmap = 192, .munmap = 91, .mremap = 163, .execve = 11, .execveat = 387},
    .samples = {.load = "t2LDRi12",
                .store = "t2STRi12",
                .vector_load = "VLDRD",
                .add = "tADDrr",
                .vector_add = "VADDv4i32",
                .branch = "t2Bcc"},
    .results = &results_arm,
    .linkage = &linkage_arm,
    .harness = &harness_of_arm,
    .mode_of = arm_mode_of,
    .name_register = name_register,
    .interpret = interpret,
};
