#include "machine/isa/arch.h"
#include "machine/isa/interpret.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAME_POINTER = REGISTER_INTEGER + 29,
    LINK,
    STACK_POINTER,
    PREDICATE = REGISTER_SPECIAL,
};

static bool is_named(const char *name, const char *wanted)
{
    size_t length = strcspn(name, "_");
    return length == strlen(wanted) && strncmp(name, wanted, length) == 0;
}

/* `name` ends at an underscore, as in the tuple Q0_Q1. */
static unsigned number_register(const char *name, uint8_t *bytes)
{
    static const char vector_widths[] = "BHSDQ";
    *bytes = name[0] == 'W' ? 4 : 8;
    if (is_named(name, "SP") || is_named(name, "WSP"))
        return STACK_POINTER;
    if (is_named(name, "FP"))
        return FRAME_POINTER;
    if (is_named(name, "LR"))
        return LINK;
    if (is_named(name, "NZCV"))
        return REGISTER_FLAGS;
    if (!name[0] || !isdigit((unsigned char)name[1]))
        return REGISTER_NONE;
    unsigned number = (unsigned)strtoul(name + 1, NULL, 10);
    if (name[0] == 'W' || name[0] == 'X')
        return REGISTER_INTEGER + number;
    if (name[0] == 'P')
        return PREDICATE + number;
    const char *width = strchr(vector_widths, name[0] == 'Z' ? 'Q' : name[0]);
    if (!width)
        return REGISTER_NONE;
    *bytes = (uint8_t)(1U << (width - vector_widths));
    return REGISTER_VECTOR + number;
}

static struct register_name name_register(const char *name)
{
    struct register_name named = {0};
    while (name && named.count < sizeof named.numbers) {
        unsigned number = number_register(name, &named.bytes);
        if (number == REGISTER_NONE)
            break;
        named.numbers[named.count++] = (uint8_t)number;
        name = strchr(name, '_');
        name += name != NULL;
    }
    return named;
}

static bool is_base(const struct raw_operand *operand)
{
    return operand->register_class && strcmp(operand->register_class, "GPR64sp") == 0;
}

/* Most offsets are in units of the size of one element. */
static int64_t offset_unit(const struct raw_instruction *raw, unsigned register_bytes)
{
    if (!raw_is(raw, "*ui LDP* STP* LDNP* STNP*"))
        return 1;
    if (raw_is(raw, "*BB* *SB*"))
        return 1;
    return raw_is(raw, "*HH* *SH*") ? 2 : raw_is(raw, "*SW*") ? 4 : register_bytes;
}

static void interpret_address(const struct raw_instruction *raw, unsigned base,
                              struct instruction *instruction)
{
    if (base == 0 || base >= raw->operand_count)
        return;
    const struct raw_operand *offset = &raw->operands[base + 1];
    int64_t constant = offset->immediate * offset_unit(raw, raw->operands[base - 1].name.bytes);
    instruction->sum = (struct sum){.base = raw->operands[base].name.numbers[0]};
    if (instruction->written_back) {
        instruction->base_step =
            (int16_t)(offset->is_register ? instruction->access_bytes : constant);
        instruction->sum.displacement = raw_is(raw, "*pre") ? (int32_t)constant : 0;
    } else if (offset->is_register) {
        instruction->sum.index = offset->name.numbers[0];
        instruction->sum.scale = instruction->access_bytes;
    } else {
        instruction->sum.displacement = (int32_t)constant;
    }
}

static void interpret_sum(const struct raw_instruction *raw, struct instruction *instruction)
{
    const struct raw_operand *operands = raw->operands;
    if (instruction->idiom == IDIOM_MOVE) {
        instruction->sum = (struct sum){.base = operands[2].name.numbers[0]};
    } else if (raw_is(raw, "ADDXri SUBXri")) {
        int32_t constant = (int32_t)(operands[2].immediate << operands[3].immediate);
        instruction->sum =
            (struct sum){.base = operands[1].name.numbers[0],
                         .displacement = raw->opcode[0] == 'A' ? constant : -constant};
    } else {
        return;
    }
    instruction->computes_sum = true;
}

static void interpret_memory(const struct raw_instruction *raw, struct instruction *instruction)
{
    unsigned base = 0;
    while (base < raw->operand_count &&
           (raw->operands[base].is_written || !is_base(&raw->operands[base])))
        base++;
    interpret_plainly(raw, base, instruction);

    /* LLVM marks ordered and exclusive accesses as both, to keep them in their place. */
    bool is_atomic = raw_is(raw, "CAS* SWP* LDADD* LDCLR* LDEOR* LDSET* LDSM* LDUM*");
    instruction->loads = is_atomic || raw->opcode[0] == 'L' || raw_is(raw, "GLD*");
    instruction->stores = is_atomic || !instruction->loads;
    instruction->costing = is_atomic ? COSTING_OWN : COSTING_TRANSFER;
    instruction->ordering = is_atomic ? ORDERING_ATOMIC : ORDERING_NONE;
    instruction->cache_hint = raw_is(raw, "STNP*") ? HINT_NON_TEMPORAL : HINT_NONE;

    unsigned bytes = 0;
    for (unsigned i = 0; i < base; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        if (operand->is_written && is_base(operand)) {
            instruction->written_back = operand->name.numbers[0];
            register_set_remove(&instruction->writes, instruction->written_back);
        } else if (operand->is_register && operand->is_written == instruction->loads) {
            bytes += operand->name.bytes * (operand->name.count ? operand->name.count : 1U);
            instruction->accesses_vector |= register_is_vector(operand->name.numbers[0]);
        }
        if (operand->register_class && strncmp(operand->register_class, "ZPR", 3) == 0 &&
            !instruction->hides_address)
            instruction->hides_address = HIDDEN_BY_OLD;
    }
    bool is_one_lane = raw_is(raw, "LD*i8* LD*i16* LD*i32* LD*i64* ST*i8* ST*i16* ST*i32* "
                                   "ST*i64* LD1R* LD2R* LD3R* LD4R*");
    instruction->access_bytes = (uint8_t)(is_one_lane ? 8 : bytes);
    if (!instruction->accesses_vector)
        instruction->address_form = interpret_address_form(raw, base, 2);
    instruction->is_indexed &= !instruction->written_back;
    instruction->is_plain_access = instruction->address_form && !instruction->is_indexed;
    interpret_address(raw, base, instruction);
}

static bool is_dc_zva(const struct raw_instruction *raw)
{
    const struct raw_operand *operands = raw->operands;
    return raw_is(raw, "SYSxt") && operands[0].immediate == 3 && operands[1].immediate == 7 &&
           operands[2].immediate == 4 && operands[3].immediate == 1;
}

/* It is a store of a whole line, which LLVM times as any other system instruction. */
static void interpret_zeroing(const struct raw_instruction *raw, struct instruction *instruction)
{
    const unsigned address = 4, line_bytes = 64;
    interpret_plainly(raw, address, instruction);
    instruction->loads = false;
    instruction->stores = true;
    instruction->costing = COSTING_FREE;
    instruction->access_bytes = line_bytes;
    instruction->cache_hint = HINT_WHOLE_LINE;
    instruction->sum = (struct sum){.base = raw->operands[address].name.numbers[0]};
    instruction->hides_address = HIDDEN_BY_8;
}

/* The first operand has a type, two bits for the level, and one for the policy. */
static enum cache_hint prefetch_hint(const struct raw_instruction *raw)
{
    static const enum cache_hint levels[] = {HINT_NONE, HINT_TO_L2, HINT_TO_L3, HINT_TO_L3};
    const int64_t code_type = 1, operation = raw->operands[0].immediate;
    enum cache_hint hint = levels[operation >> 1 & 3];
    bool is_for_code = raw_is(raw, "PRFM* PRFUM*") && operation >> 3 == code_type;
    return is_for_code && hint == HINT_NONE ? HINT_TO_L2 : hint;
}

/* Multiply-adds and the like take their accumulator late. */
static void find_late_read(const struct raw_instruction *raw, struct instruction *instruction)
{
    unsigned accumulator = raw_is(raw, "*MADD*rrr *MSUB*rrr") ? 3 : 1;
    for (unsigned i = 0; i < raw->operand_count; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        unsigned uses = 0;
        for (unsigned j = 0; j < raw->operand_count; j++)
            uses += !raw->operands[j].is_written &&
                    raw->operands[j].name.numbers[0] == operand->name.numbers[0];
        if (!operand->is_written && operand->name.count == 1 && uses == 1 &&
            (operand->read_delay > instruction->late_delay ||
             (i == accumulator && !instruction->late_delay))) {
            instruction->late_read = operand->name.numbers[0];
            instruction->late_delay = operand->read_delay;
        }
    }
}

static const char *variant_of(const struct raw_instruction *raw)
{
    enum {
        SHORT_LEFT_SHIFT = 4 /* other kinds of shift have bits above the amount */
    };
    int64_t shift = raw->operands[3].immediate;
    if (raw_is(raw, "*Wrs *Xrs") && shift)
        return shift <= SHORT_LEFT_SHIFT ? ".lsl" : ".shifted";
    if (raw_is(raw, "EXTR*rri") &&
        raw->operands[1].name.numbers[0] == raw->operands[2].name.numbers[0])
        return ".rotate";
    if (raw_is(raw, "MADD*rrr SMADDLrrr UMADDLrrr") && !raw->operands[3].name.count)
        return ".multiply";
    return NULL;
}

static enum idiom idiom_of(const struct raw_instruction *raw)
{
    const struct raw_operand *operands = raw->operands;
    /* Pointer authentication and branch targets are hints too, to the CPUs that lack them. */
    if (raw_is(raw, "HINT NOP PACIASP PACIBSP AUTIASP AUTIBSP XPACLRI"))
        return IDIOM_NOP;
    if (raw_is(raw, "ORRWrs ORRXrs") && !operands[1].name.count && !operands[3].immediate)
        return operands[2].name.count ? IDIOM_MOVE : IDIOM_ZERO;
    if (raw_is(raw, "MOVZWi MOVZXi MOVID MOVIv2d_ns") && !operands[1].immediate)
        return IDIOM_ZERO;
    if (raw_is(raw, "FMOVSr FMOVDr") ||
        (raw_is(raw, "ORRv16i8") && operands[1].name.numbers[0] == operands[2].name.numbers[0]))
        return IDIOM_VECTOR_MOVE;
    return IDIOM_NONE;
}

static enum fusion fusion_of(const struct raw_instruction *raw)
{
    if (raw_is(raw, "Bcc"))
        return FUSION_BRANCH;
    if (raw_is(raw, "AESErr AESDrr"))
        return FUSION_AES_ROUND;
    if (raw_is(raw, "AESMCrr AESIMCrr"))
        return FUSION_AES_MIX;
    if (raw_is(raw, "ADRP"))
        return FUSION_PAGE;
    if (raw_is(raw, "ADDXri"))
        return FUSION_OFFSET;
    if (raw_is(raw, "MOVZWi MOVZXi"))
        return FUSION_LOW_HALF;
    if (raw_is(raw, "MOVKWi MOVKXi"))
        return FUSION_HIGH_HALF;
    if (raw_is(raw, "SUBS*ri ADDS*ri ANDS*ri") ||
        (raw_is(raw, "SUBS*rs ADDS*rs ANDS*rs") && !raw->operands[3].immediate))
        return raw->operands[0].name.count ? FUSION_ARITHMETIC : FUSION_COMPARE;
    return FUSION_NONE;
}

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    instruction->idiom = idiom_of(raw);
    if (instruction->idiom == IDIOM_NOP)
        return;
    if (raw_is(raw, "LD* ST* CAS* SWP* GLD* SST*")) {
        interpret_memory(raw, instruction);
        return;
    }
    if (is_dc_zva(raw)) {
        interpret_zeroing(raw, instruction);
        return;
    }
    instruction->is_prefetch = raw_is(raw, "PRF*");
    interpret_plainly(raw, instruction->is_prefetch ? 0 : RAW_MAX_OPERANDS, instruction);
    instruction->loads = instruction->stores = false;
    if (instruction->is_prefetch) {
        instruction->costing = COSTING_FREE;
        instruction->cache_hint = prefetch_hint(raw);
    }
    /* No modelled core shows the copy instructions, but --guest-cpu can. */
    instruction->hides_address =
        instruction->is_prefetch || raw_is(raw, "CPYF* CPYP* CPYM* CPYE* SETP* SETM* SETE* SETG*");
    if (raw_is(raw, "PRFM* PRFUM*"))
        instruction->hides_address = HIDDEN_BY_8;
    instruction->is_syscall = raw_is(raw, "SVC");
    if (instruction->is_syscall)
        instruction->flow = FLOW_NEXT;
    if (instruction->is_syscall || raw_is(raw, "ISB DSB"))
        instruction->ordering = ORDERING_SERIALISE;
    if (raw_is(raw, "DMB"))
        instruction->ordering = ORDERING_ATOMIC;
    /* A call's only use of the stack pointer is in the calling convention. */
    if (flow_is_call(instruction->flow))
        register_set_remove(&instruction->reads, STACK_POINTER);
    instruction->fusion = fusion_of(raw);
    instruction->variant = variant_of(raw);
    find_late_read(raw, instruction);
    interpret_sum(raw, instruction);
}

extern const struct arch_results results_aarch64;

const struct arch arch_aarch64 = {
    .name = "aarch64",
    .elf_machine = EM_AARCH64,
    .word_bytes = 8,
    .llvm = {.triple = "aarch64-unknown-linux-gnu",
             .features = "+all",
             .plain_model = "cortex-a57"},
    .qemu = "qemu-aarch64",
    .gnu_triple = "aarch64-linux-gnu",
    .debian_name = "arm64",
    .default_cpu = "neoverse-n1",
    .instruction_bytes = 4,
    .syscalls = {.mmap = 222, .munmap = 215, .mremap = 216, .execve = 221, .execveat = 281},
    .samples = {.load = "LDRXui",
                .store = "STRXui",
                .vector_load = "LDRQui",
                .add = "ADDXri",
                .vector_add = "ADDv4i32",
                .branch = "Bcc"},
    .results = &results_aarch64,
    .linkage = &linkage_aarch64,
    .harness = &harness_of_aarch64,
    .name_register = name_register,
    .interpret = interpret,
};
