#include "machine/isa/interpret.h"
#include "machine/isa/x86.h"

#include <ctype.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RAX = REGISTER_INTEGER,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    /* The x87 stack is one register to the model, as its slots are renumbered as code runs. */
    X87 = REGISTER_SPECIAL,
    MMX = X87 + 8,
    MASK = MMX + 8,
    ADDRESS_OPERANDS = 5, /* base, scale, index, displacement, segment */
    STACK_FORM = 1,       /* the address form of pushes and pops */
};

enum {
    ESCAPE = 0x0f,
    REX = 0x40,
    VEX_OF_THREE = 0xc4,
    VEX_OF_TWO = 0xc5,
    FIRST_X87_OPCODE = 0xd8,
};

static struct register_name one(long number, unsigned bytes)
{
    return (struct register_name){
        .count = 1, .numbers = {(uint8_t)number}, .bytes = (uint8_t)bytes};
}

struct register_name x86_name_register(const char *name)
{
    static const char *const legacy[8][5] = {
        {"RAX", "EAX", "AX", "AL", "AH"}, {"RCX", "ECX", "CX", "CL", "CH"},
        {"RDX", "EDX", "DX", "DL", "DH"}, {"RBX", "EBX", "BX", "BL", "BH"},
        {"RSP", "ESP", "SP", "SPL", ""},  {"RBP", "EBP", "BP", "BPL", ""},
        {"RSI", "ESI", "SI", "SIL", ""},  {"RDI", "EDI", "DI", "DIL", ""},
    };
    if (strlen(name) < 2)
        return (struct register_name){0};
    for (unsigned number = 0; number < 8; number++)
        for (unsigned width = 0; width < 5; width++)
            if (strcmp(name, legacy[number][width]) == 0)
                return (struct register_name){.count = 1,
                                              .numbers = {(uint8_t)(RAX + number)},
                                              .bytes = (uint8_t)(width < 4 ? 8U >> width : 1),
                                              .is_high_byte = width == 4};
    char *suffix;
    long number = strtol(name + strcspn(name, "0123456789"), &suffix, 10);
    if (name[0] == 'R' && isdigit((unsigned char)name[1]))
        return one(RAX + number, *suffix == 'D' ? 4 : *suffix == 'W' ? 2 : *suffix ? 1 : 8);
    if (strchr("XYZ", name[0]) && name[1] == 'M')
        return one(REGISTER_VECTOR + number, 16U << (name[0] - 'X'));
    if (name[0] == 'M' && name[1] == 'M')
        return one(MMX + number, 8);
    if (name[0] == 'K')
        return one(MASK + number, 8);
    if (strcmp(name, "EFLAGS") == 0)
        return one(REGISTER_FLAGS, 8);
    return (struct register_name){.is_program_counter = strcmp(name, "RIP") == 0};
}

unsigned x86_count_prefixes(const struct raw_instruction *raw)
{
    static const uint8_t prefixes[] = {0xf0, 0xf2, 0xf3, 0x66, 0x67, 0x2e,
                                       0x36, 0x3e, 0x26, 0x64, 0x65};
    unsigned count = 0;
    while (count + 1 < raw->size && memchr(prefixes, raw->bytes[count], sizeof prefixes))
        count++;
    return count;
}

static bool has_prefix(const struct raw_instruction *raw, uint8_t prefix)
{
    return memchr(raw->bytes, prefix, x86_count_prefixes(raw));
}

static unsigned find_opcode(const struct raw_instruction *raw)
{
    unsigned at = x86_count_prefixes(raw);
    if (raw->bytes[at] == VEX_OF_THREE || raw->bytes[at] == VEX_OF_TWO)
        return at + (raw->bytes[at] == VEX_OF_THREE ? 3 : 2);
    /* To i386 these bytes are whole instructions. */
    at += at + 1 < raw->size && (raw->bytes[at] & 0xf0) == REX;
    if (at + 1 < raw->size && raw->bytes[at] == ESCAPE)
        at += raw->bytes[at + 1] == 0x38 || raw->bytes[at + 1] == 0x3a ? 2 : 1;
    return at;
}

static bool is_x87(const struct raw_instruction *raw)
{
    unsigned at = x86_count_prefixes(raw);
    at += (raw->bytes[at] & 0xf0) == REX;
    return at < raw->size && (raw->bytes[at] & 0xf8) == FIRST_X87_OPCODE;
}

static unsigned memory_operand(const struct raw_instruction *raw)
{
    unsigned i = 0;
    while (i < raw->operand_count && !raw->operands[i].is_memory)
        i++;
    return i;
}

static struct sum sum_at(const struct raw_instruction *raw, unsigned first)
{
    const struct raw_operand *parts = &raw->operands[first];
    /* The accumulator's moves to and from a fixed address have no other parts. */
    if (!parts[0].is_register)
        return (struct sum){.displacement = (int32_t)parts[0].immediate};
    return (struct sum){.base = parts[0].name.numbers[0],
                        .scale = (uint8_t)parts[1].immediate,
                        .index = parts[2].name.numbers[0],
                        .displacement = (int32_t)parts[3].immediate,
                        .is_relative = parts[0].name.is_program_counter};
}

struct sum x86_memory_sum(const struct raw_instruction *raw)
{
    unsigned first = memory_operand(raw);
    return first < raw->operand_count ? sum_at(raw, first) : (struct sum){0};
}

static void name_twin(struct instruction *instruction, const char *twin)
{
    instruction->costing = COSTING_TWIN;
    snprintf(instruction->twin, sizeof instruction->twin, "%s", twin);
}

/* Chooses the table entry for what an instruction with a memory operand computes. */
static void cost_memory_form(const struct raw_instruction *raw, struct instruction *instruction)
{
    bool merges = instruction->loads && instruction->reads.count;
    if (!merges && raw_is(raw, "MOV8* MOV16* MOV32* MOV64* MOVZX* MOVSX* MOVAP* MOVUP* MOVDQ* "
                               "MOVSS* MOVSD* MOVD* MOVQ* MOVP* MOVNT* MOVLP* MOVHP* MOVS*DUP* "
                               "VMOV* *LDDQU* VBROADCAST* VPBROADCASTD* VPBROADCASTQ* "
                               "VEXTRACT*128* PUSH* POP16* POP32* POP64*")) {
        instruction->costing = COSTING_FREE;
        return;
    }
    if (raw_is(raw, "ADD_F*m SUB*_F*m MUL_F*m DIV*_F*m") && !raw_is(raw, "*_FI*")) {
        name_twin(instruction, raw->opcode[0] == 'M'   ? "MUL_FST0r"
                               : raw->opcode[0] == 'D' ? "DIV_FST0r"
                                                       : "ADD_FST0r");
        return;
    }
    /* The register forms of these do other work, such as crossing between register files. */
    if (raw_is(raw, "MOV* VMOV* *CVT* *INSR* *EXTR* *INSERT* *BROADCAST* BT*mr XCHG* XADD* "
                    "CMPXCHG* *MASKMOV* *GATHER* *SCATTER* *COMPRESS* *_F*"))
        return;
    name_twin(instruction, raw->opcode);
    char *memory = strchr(instruction->twin, 'm');
    if (!memory)
        return;
    *memory = 'r';
    /* A broadcast is the load's work, and to a register form its letter would mean rounding. */
    if (memory[1] == 'b')
        memmove(memory + 1, memory + 2, strlen(memory + 1));
}

/* Intel's and AMD's cores take T2 as T1, and NTA brings its line to the L1. */
static enum cache_hint prefetch_hint(const struct raw_instruction *raw)
{
    if (raw_is(raw, "PREFETCHT1 PREFETCHT2 PREFETCHWT1 PREFETCHIT*"))
        return HINT_TO_L2;
    return raw_is(raw, "CLFLUSH*") ? HINT_FLUSH : raw_is(raw, "CLWB") ? HINT_CLEAN : HINT_NONE;
}

static void interpret_memory(const struct raw_instruction *raw, struct instruction *instruction)
{
    unsigned first = memory_operand(raw);
    if (first == raw->operand_count)
        return;
    if (raw_is(raw, "PREFETCH* CLFLUSH* CLWB")) {
        instruction->is_prefetch = true;
        instruction->hides_address = raw_is(raw, "CL* PREFETCHIT*") ? HIDDEN_BY_ALL : HIDDEN_BY_8;
        instruction->loads = instruction->stores = false;
        instruction->costing = COSTING_FREE;
        instruction->cache_hint = prefetch_hint(raw);
        return;
    }
    if (raw_is(raw, "*MOVNT*mr MOVNTSS MOVNTSD"))
        instruction->cache_hint = HINT_NON_TEMPORAL;
    if (raw_is(raw, "XSAVE* XRSTOR* FXSAVE* FXRSTOR* LD_F80m ST_FP80m"))
        instruction->hides_address = HIDDEN_BY_NEW;
    /* LLVM infers its flags from patterns, which some forms lack. */
    if (!instruction->loads && !instruction->stores) {
        instruction->stores = first == 0 && raw_is(raw, "*MOV* *EXTR* SET* ST*");
        instruction->loads = !instruction->stores;
    }
    if (raw_is(raw, "*MOVNT*mr *MASKMOV*mr *STMXCSR"))
        instruction->loads = false;
    instruction->access_bytes = 8;
    instruction->accesses_vector = is_x87(raw);
    for (unsigned i = 0; i < raw->operand_count; i++) {
        const struct register_name *name = &raw->operands[i].name;
        if (!raw->operands[i].is_memory && name->count && register_is_vector(name->numbers[0])) {
            instruction->accesses_vector = true;
            if (name->bytes > instruction->access_bytes && !raw_is(raw, "*BROADCAST* *128*"))
                instruction->access_bytes = name->bytes;
        }
    }
    if (!instruction->accesses_vector && instruction->address.count)
        instruction->address_form = interpret_address_form(raw, first, ADDRESS_OPERANDS);
    instruction->sum = sum_at(raw, first);
    instruction->is_indexed = instruction->sum.index;
    instruction->extends_sign = raw_is(raw, "MOVSX*");
    instruction->extends_zero = raw_is(raw, "MOVZX*");
    bool adds_register = instruction->loads && instruction->stores && raw_is(raw, "*mr");
    instruction->is_plain_access = instruction->address_form && !instruction->is_indexed &&
                                   !adds_register && !raw_is(raw, "*16* MOVSX*");
    instruction->names_stack = instruction->sum.base == RSP && !instruction->is_indexed;
    instruction->is_word_access = !instruction->accesses_vector &&
                                  (instruction->stores || raw_is(raw, "MOV32rm MOV64rm")) &&
                                  raw_is(raw, "*32m* *64m* MOV32rm MOV64rm");
    cost_memory_form(raw, instruction);

    bool updates_register = instruction->writes.count && !raw->operands[0].is_implicit &&
                            raw->operands[0].is_written && raw->opcode[0] != 'V' &&
                            register_set_has(&instruction->reads, instruction->writes.numbers[0]);
    instruction->splits_if_indexed = instruction->costing != COSTING_FREE && !updates_register;
}

/* LLVM lists RET without its load and CALL without its store. */
static void interpret_stack(const struct raw_instruction *raw, int word_bytes,
                            struct instruction *instruction)
{
    bool is_call = flow_is_call(instruction->flow);
    bool pushes = is_call || raw_is(raw, "PUSH*");
    bool pops = instruction->flow == FLOW_RETURN || raw_is(raw, "POP16* POP32* POP64* POPF*");
    if (raw_is(raw, "LEAVE*")) {
        instruction->reads = (struct register_set){0};
        register_set_add(&instruction->address, RBP);
        instruction->written_back = RSP;
        register_set_remove(&instruction->writes, RSP);
        instruction->costing = COSTING_FREE;
        instruction->extra_slots = 1;
    } else if (pushes || pops) {
        instruction->steps_stack = true;
        register_set_remove(&instruction->reads, RSP);
        register_set_remove(&instruction->writes, RSP);
        register_set_add(&instruction->address, RSP);
        instruction->stores |= pushes;
        instruction->loads |= pops;
        instruction->access_bytes = (uint8_t)word_bytes;
        instruction->address_form = STACK_FORM;
        instruction->is_plain_access = instruction->is_word_access = true;
        instruction->names_stack = true;
        instruction->base_step = (int16_t)(pushes ? -word_bytes : word_bytes);
        instruction->sum = (struct sum){.base = RSP, .displacement = pushes ? -word_bytes : 0};
        if (!raw_is(raw, "PUSHF* POPF*"))
            instruction->costing = COSTING_FREE;
    }
    if (instruction->flow >= FLOW_CALL)
        name_twin(instruction, instruction->flow == FLOW_CALL ? "JMP_1" : "JMP64r");
    instruction->uses_stack_pointer =
        !instruction->steps_stack && (register_set_has(&instruction->reads, RSP) ||
                                      register_set_has(&instruction->address, RSP));
}

static void interpret_string(const struct raw_instruction *raw, struct instruction *instruction)
{
    bool moves = raw_is(raw, "MOVS*"), fills = raw_is(raw, "STOS*");
    instruction->loads = !fills;
    instruction->stores = moves || fills;
    instruction->access_bytes = raw_is(raw, "*B") ? 1 : 8;
    if (has_prefix(raw, 0xf3) || has_prefix(raw, 0xf2)) {
        instruction->repeat = instruction->stores ? REPEAT_BY_LINE : REPEAT_BY_ELEMENT;
        register_set_add(&instruction->reads, RCX);
        register_set_add(&instruction->writes, RCX);
        register_set_add(&instruction->reads, REGISTER_MICROCODE);
        register_set_add(&instruction->writes, REGISTER_MICROCODE);
    }
    instruction->steps_pointers = !instruction->repeat;
}

static void interpret_flags(const struct raw_instruction *raw, struct instruction *instruction)
{
    enum {
        CARRY_SET = 2,
        CARRY_CLEAR = 3,
        BELOW_OR_EQUAL = 6,
        ABOVE = 7,
        LESS = 12, /* the signed conditions are the last */
    };
    if (raw_is(raw, "CLC STC"))
        register_set_remove(&instruction->reads, REGISTER_FLAGS);
    bool reads_flags = register_set_has(&instruction->reads, REGISTER_FLAGS);
    if (raw_is(raw, "INC* DEC* ADOX*")) {
        register_set_remove(&instruction->reads, REGISTER_FLAGS);
        register_set_remove(&instruction->writes, REGISTER_FLAGS);
        register_set_add(&instruction->writes, REGISTER_PARTIAL_FLAGS);
    }
    if (!reads_flags || raw_is(raw, "ADC* SBB* RCL* RCR*"))
        return;
    int64_t condition = -1;
    for (unsigned i = 0; i < raw->operand_count; i++)
        if (!raw->operands[i].is_register)
            condition = raw->operands[i].immediate;
    if (condition != CARRY_SET && condition != CARRY_CLEAR)
        register_set_add(&instruction->reads, REGISTER_PARTIAL_FLAGS);
    instruction->reads_two_flags =
        (condition == BELOW_OR_EQUAL || condition == ABOVE) && raw_is(raw, "CMOV* SET*");
    instruction->moves_on_compound =
        (instruction->reads_two_flags || condition >= LESS) && raw_is(raw, "CMOV*");
    /* Only some of LLVM's models know what that costs, so all start from the plain form. */
    if (instruction->reads_two_flags && instruction->costing == COSTING_OWN)
        name_twin(instruction, raw->opcode);
}

static bool is_small(int64_t constant)
{
    return constant >= -1024 && constant < 1024;
}

static void interpret_idiom(const struct raw_instruction *raw, struct instruction *instruction)
{
    const struct raw_operand *operands = raw->operands;
    bool same_sources = raw->operand_count >= 3 && operands[1].name.bytes >= 4 &&
                        operands[1].name.numbers[0] == operands[2].name.numbers[0];
    bool moves_elsewhere =
        raw->operand_count == 2 && operands[0].name.numbers[0] != operands[1].name.numbers[0];
    /* Not every one of LLVM's models lists the idioms. */
    if (same_sources && raw_is(raw, "XOR*rr* SUB32rr* SUB64rr* PXORrr VPXOR*rr VXORP*rr PSUB*rr "
                                    "VPSUB*rr *PCMPGT*rr *PCMPEQ*rr")) {
        instruction->reads.count = 0;
        instruction->idiom = raw_is(raw, "*PCMPEQ*") ? IDIOM_NONE : IDIOM_ZERO;
    } else if (moves_elsewhere && !instruction->reads_high_byte &&
               raw_is(raw, "MOV32rr* MOV64rr* MOVZX32rr8")) {
        instruction->idiom = IDIOM_MOVE;
        instruction->extends_zero = raw_is(raw, "MOVZX*");
    } else if (moves_elsewhere && raw_is(raw, "*MOVAP*rr* *MOVUP*rr* *MOVDQA*rr* *MOVDQU*rr*")) {
        instruction->idiom = IDIOM_VECTOR_MOVE;
    } else if (raw_is(raw, "INC64r DEC64r") ||
               (raw_is(raw, "ADD64ri* SUB64ri*") && is_small(operands[2].immediate)) ||
               (raw_is(raw, "LEA64r") && operands[1].name.count && !operands[3].name.count &&
                is_small(operands[4].immediate))) {
        instruction->idiom = IDIOM_SMALL_ADD;
    }
}

static void interpret_sum(const struct raw_instruction *raw, struct instruction *instruction)
{
    uint8_t source = raw->operands[1].name.numbers[0];
    int32_t constant = (int32_t)raw->operands[2].immediate;
    if (raw_is(raw, "LEA64r LEA64_32r LEA32r"))
        instruction->sum = sum_at(raw, 1);
    else if (raw_is(raw, "MOV64rr* MOV32rr*"))
        instruction->sum = (struct sum){.base = source};
    else if (raw_is(raw, "ADD64ri* ADD32ri* INC64r INC32r*"))
        instruction->sum =
            (struct sum){.base = source, .displacement = raw->opcode[0] == 'A' ? constant : 1};
    else if (raw_is(raw, "SUB64ri* SUB32ri* DEC64r DEC32r*") && constant != INT32_MIN)
        instruction->sum =
            (struct sum){.base = source, .displacement = raw->opcode[0] == 'S' ? -constant : -1};
    else
        return;
    instruction->computes_sum = true;
    const struct sum *sum = &instruction->sum;
    if (sum->index && sum->scale > 1)
        instruction->variant = sum->base && sum->displacement ? ".scaled_three" : ".scaled";
    else if (sum->index && sum->base && sum->displacement)
        instruction->variant = ".three";
    else if (sum->is_relative)
        instruction->variant = ".relative";
}

/* The wider of the index and the data fills the vector length that the opcode names. */
static uint8_t count_elements(const struct raw_instruction *raw)
{
    if (!raw_is(raw, "V*GATHER* V*SCATTER*") || raw_is(raw, "*PF*"))
        return 0;
    unsigned bytes = raw_is(raw, "*Yrm *Z256*") ? 32 : raw_is(raw, "*Zrm *Zmr") ? 64 : 16;
    return (uint8_t)(bytes / (raw_is(raw, "*ERDD* *ERDPS*") ? 4 : 8));
}

static void interpret_vectors(const struct raw_instruction *raw, struct instruction *instruction)
{
    for (unsigned i = 0; i < raw->operand_count; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        if (operand->is_implicit || !register_is_vector(operand->name.numbers[0]))
            continue;
        instruction->is_vector = true;
        instruction->is_wide |= operand->name.bytes == WIDE_BYTES;
    }
    instruction->elements = count_elements(raw);
    instruction->is_masked = (instruction->loads || instruction->stores) &&
                             raw_is(raw, "V*Z*k V*Z*kz V*Z*k_Int V*Z*kz_Int");
}

/* Registers 16 to 31 do not count, as SSE cannot name them. */
static enum upper_halves upper_halves_of(const struct raw_instruction *raw)
{
    if (raw_is(raw, "VZERO*"))
        return UPPER_CLEANED;
    const struct raw_operand *result = &raw->operands[0];
    if (!raw->operand_count || !result->is_written || !result->name.count ||
        !register_is_vector(result->name.numbers[0]) ||
        result->name.numbers[0] >= REGISTER_VECTOR + 16)
        return UPPER_UNTOUCHED;
    if (result->name.bytes > 16)
        return UPPER_DIRTIED;
    return raw->opcode[0] == 'V' ? UPPER_UNTOUCHED : UPPER_KEPT;
}

static enum false_dependence false_dependence_of(const struct raw_instruction *raw)
{
    if (raw_is(raw, "POPCNT*"))
        return FALSE_DEPENDENCE_POPCNT;
    if (raw_is(raw, "V*COMPRESS*rrkz V*EXPAND*kz"))
        return FALSE_DEPENDENCE_COMPRESS;
    return raw_is(raw, "LZCNT* TZCNT*") ? FALSE_DEPENDENCE_LZCNT : FALSE_DEPENDENCE_NONE;
}

static enum fusion fusion_of(const struct raw_instruction *raw, const struct instruction *known)
{
    if (raw_is(raw, "JCC_*"))
        return FUSION_BRANCH;
    if (known->stores || known->sum.is_relative || raw_is(raw, "*mi*"))
        return FUSION_NONE;
    if (raw_is(raw, "CMP8* CMP16* CMP32* CMP64* TEST*"))
        return FUSION_COMPARE;
    if (raw_is(raw, "ADD8* ADD16* ADD32* ADD64* SUB8* SUB16* SUB32* SUB64* AND8* AND16* AND32* "
                    "AND64* INC* DEC*"))
        return FUSION_ARITHMETIC;
    return FUSION_NONE;
}

void x86_interpret(const struct raw_instruction *raw, int word_bytes,
                   struct instruction *instruction)
{
    instruction->opcode_offset = (uint8_t)find_opcode(raw);
    if (raw_is(raw, "NOOP* ENDBR* RDSSP* FNOP WAIT")) {
        instruction->idiom = IDIOM_NOP;
        return;
    }
    interpret_plainly(raw, RAW_MAX_OPERANDS, instruction);
    for (unsigned i = 0; i < raw->operand_count; i++) {
        /* A write to the low 8 or 16 bits keeps the rest. */
        const struct raw_operand *operand = &raw->operands[i];
        if (operand->is_written && operand->name.count && operand->name.bytes < 4)
            register_set_add_name(&instruction->reads, &operand->name);
        instruction->reads_high_byte |=
            !operand->is_written && !operand->is_implicit && operand->name.is_high_byte;
    }
    /* LLVM lists as a result the accumulator, which these only read. */
    if (raw_is(raw, "CWD CDQ CQO"))
        register_set_remove(&instruction->writes, RAX);
    if (raw_is(raw, "VZERO*")) {
        instruction->reads.count = instruction->writes.count = 0;
    } else if (raw_is(raw, "LEA16r LEA32r LEA64r LEA64_*")) {
        for (unsigned i = 0; i < instruction->address.count; i++)
            register_set_add(&instruction->reads, instruction->address.numbers[i]);
        instruction->address.count = 0;
    } else if (raw_is(raw, "MOVSB MOVSW MOVSL MOVSQ STOS* LODS* SCAS* CMPSB CMPSW CMPSL CMPSQ")) {
        interpret_string(raw, instruction);
    } else if (raw_is(raw, "SYSCALL INT CPUID *FENCE PAUSE SERIALIZE")) {
        instruction->is_syscall = raw_is(raw, "SYSCALL INT");
        instruction->loads = instruction->stores = false;
        instruction->ordering = raw_is(raw, "SFENCE") ? ORDERING_NONE : ORDERING_SERIALISE;
        instruction->cache_hint = raw_is(raw, "SFENCE") ? HINT_NON_TEMPORAL : HINT_NONE;
    } else if (memory_operand(raw) < raw->operand_count || raw_is(raw, "PUSH* POP* LEAVE* MOV*")) {
        interpret_memory(raw, instruction);
    } else {
        instruction->loads = instruction->stores = false;
    }
    if (is_x87(raw)) {
        if (!raw_is(raw, "LD_F* ILD_F*"))
            register_set_add(&instruction->reads, X87);
        if (!instruction->stores)
            register_set_add(&instruction->writes, X87);
    }
    if (instruction->stores && (has_prefix(raw, 0xf0) || raw_is(raw, "XCHG*")))
        instruction->ordering = ORDERING_ATOMIC;
    /* Memory renaming leaves these to ordinary forwarding. */
    if (instruction->ordering == ORDERING_ATOMIC || raw_is(raw, "CMPXCHG*")) {
        instruction->address_form = 0;
        instruction->is_plain_access = instruction->is_word_access = false;
    }
    instruction->changes_length =
        raw_is(raw, "*16ri *16mi *16i16 IMUL16r*i") && !raw_is(raw, "MOV* S*L16* S*R16* RO*");
    instruction->fusion = fusion_of(raw, instruction);
    instruction->is_float_add = raw_is(raw, "ADDS* ADDP* SUBS* SUBP* VADDS* VADDP* VSUBS* VSUBP*");
    instruction->is_shift = raw_is(raw, "SHL* SHR* SAR* ROL* ROR*");
    interpret_vectors(raw, instruction);
    instruction->upper_halves = upper_halves_of(raw);
    instruction->false_dependence = false_dependence_of(raw);
    interpret_stack(raw, word_bytes, instruction);
    interpret_flags(raw, instruction);
    interpret_idiom(raw, instruction);
    interpret_sum(raw, instruction);
}

static void interpret(const struct raw_instruction *raw, struct instruction *instruction)
{
    x86_interpret(raw, 8, instruction);
}

extern const struct arch_results results_x86_64;

const struct arch arch_x86_64 = {
    .name = "x86_64",
    .elf_machine = EM_X86_64,
    .word_bytes = 8,
    .llvm = {.triple = "x86_64-unknown-linux-gnu", .plain_model = "sandybridge"},
    .qemu = "qemu-x86_64",
    .gnu_triple = "x86_64-linux-gnu",
    .debian_name = "amd64",
    .default_cpu = "sapphirerapids",
    .syscalls = {.mmap = 9, .munmap = 11, .mremap = 25, .execve = 59, .execveat = 322},
    .samples = {.load = "MOV64rm",
                .store = "MOV64mr",
                .vector_load = "MOVAPSrm",
                .add = "ADD32rr",
                .vector_add = "PADDDrr",
                .wide_add = "VPADDDZrr",
                .branch = "JCC_1"},
    .results = &results_x86_64,
    .linkage = &linkage_x86_64,
    .harness = &harness_of_x86_64,
    .name_register = x86_name_register,
    .interpret = interpret,
};
