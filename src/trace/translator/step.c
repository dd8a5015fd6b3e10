#include "trace/translator/step.h"

#include <string.h>

static ZydisDecoder decoder;
static uint8_t gprs[ZYDIS_REGISTER_MAX_VALUE + 1];

void step_prepare(void)
{
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* Linux has dropped MPX, so its instructions are no-ops. */
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MPX, false);
    for (unsigned name = 0; name <= ZYDIS_REGISTER_MAX_VALUE; name++) {
        ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
        bool is_gpr = ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64;
        gprs[name] = is_gpr ? (uint8_t)ZydisRegisterGetId(whole) : NO_GPR;
    }
}

unsigned step_gpr(ZydisRegister name)
{
    return gprs[name];
}

bool step_stores(const struct step *step, const ZydisDecodedOperand *operand)
{
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
           step->instruction.meta.category != ZYDIS_CATEGORY_PREFETCH;
}

/* Zydis takes a store that leaves some bytes as they were to read them. */
bool step_loads(const struct step *step, const ZydisDecodedOperand *operand)
{
    bool only_stores = step->instruction.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
                       step->kind == STEP_EXTENDED_STATE;
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ &&
           !(only_stores && step_stores(step, operand));
}

static enum step_kind stops(struct step *step, enum stop_reason reason)
{
    step->stop = reason;
    return STEP_STOP;
}

static enum step_kind kind_of_branch(const struct step *step, enum step_kind direct,
                                     enum step_kind indirect)
{
    if (step->instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return STEP_UNSUPPORTED;
    return step->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? direct : indirect;
}

static enum step_kind kind_of_category(const struct step *step)
{
    const ZydisInstructionAttributes repeats =
        ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
    switch (step->instruction.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return step->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? STEP_JUMP_IF : STEP_PLAIN;
    case ZYDIS_CATEGORY_STRINGOP:
        if (!(step->instruction.attributes & repeats))
            return STEP_PLAIN;
        return step->instruction.address_width == 64 ? STEP_REPEAT : STEP_UNSUPPORTED;
    default:
        return STEP_PLAIN;
    }
}

static enum step_kind kind_of(struct step *step)
{
    const unsigned system_call_vector = 0x80;
    switch (step->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return kind_of_branch(step, STEP_JUMP, STEP_JUMP_INDIRECT);
    case ZYDIS_MNEMONIC_CALL:
        return kind_of_branch(step, STEP_CALL, STEP_CALL_INDIRECT);
    case ZYDIS_MNEMONIC_RET:
        return kind_of_branch(step, STEP_RETURN, STEP_RETURN);
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_JRCXZ:
        return STEP_LOOP;
    case ZYDIS_MNEMONIC_XBEGIN:
        return STEP_ABORTED_TRANSACTION;
    case ZYDIS_MNEMONIC_SYSCALL:
        return stops(step, STOP_SYSCALL);
    case ZYDIS_MNEMONIC_PAUSE:
        return stops(step, STOP_SPIN);
    case ZYDIS_MNEMONIC_CPUID:
        return stops(step, STOP_CPUID);
    case ZYDIS_MNEMONIC_XGETBV:
        return stops(step, STOP_XGETBV);
    case ZYDIS_MNEMONIC_RDTSC:
        return stops(step, STOP_RDTSC);
    case ZYDIS_MNEMONIC_RDTSCP:
        return stops(step, STOP_RDTSCP);
    case ZYDIS_MNEMONIC_RDPID:
        return stops(step, STOP_RDPID);
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
        return stops(step, STOP_RANDOM);
    case ZYDIS_MNEMONIC_RDFSBASE:
    case ZYDIS_MNEMONIC_RDGSBASE:
        return STEP_READ_BASE;
    case ZYDIS_MNEMONIC_WRFSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
        return STEP_WRITE_BASE;
    case ZYDIS_MNEMONIC_XSAVE:
    case ZYDIS_MNEMONIC_XSAVE64:
    case ZYDIS_MNEMONIC_XSAVEC:
    case ZYDIS_MNEMONIC_XSAVEC64:
    case ZYDIS_MNEMONIC_XSAVEOPT:
    case ZYDIS_MNEMONIC_XSAVEOPT64:
    case ZYDIS_MNEMONIC_XRSTOR:
    case ZYDIS_MNEMONIC_XRSTOR64:
        return STEP_EXTENDED_STATE;
    case ZYDIS_MNEMONIC_INT:
        return step->operands[0].imm.value.u == system_call_vector ? STEP_UNSUPPORTED : STEP_TRAP;
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return STEP_TRAP;
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_UIRET:
    case ZYDIS_MNEMONIC_ENCLU:
        return STEP_UNSUPPORTED;
    default:
        return kind_of_category(step);
    }
}

/* These name a line, and neither read nor write it. */
static bool only_names_memory(const struct step *step)
{
    switch (step->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_CLFLUSH:
    case ZYDIS_MNEMONIC_CLFLUSHOPT:
    case ZYDIS_MNEMONIC_CLWB:
    case ZYDIS_MNEMONIC_CLDEMOTE:
        return true;
    default:
        return false;
    }
}

/* Whether one register can stand for the operand. */
static bool can_be_replaced(const struct step *step, const ZydisDecodedOperand *operand)
{
    if (!operand_has_segment(operand))
        return true;
    return operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
           operand->mem.type == ZYDIS_MEMOP_TYPE_MEM && step->instruction.address_width == 64 &&
           !operand_counts_from_rip(operand) &&
           operand->mem.disp.value == (int32_t)operand->mem.disp.value;
}

static void note_memory(struct step *step, const ZydisDecodedOperand *operand)
{
    step->gprs |= 1U << gprs[operand->mem.base] | 1U << gprs[operand->mem.index];
    if (step->instruction.mnemonic == ZYDIS_MNEMONIC_NOP || step->kind == STEP_TRAP)
        return;
    if (operand_counts_from_rip(operand) || operand_has_segment(operand))
        step->relative = operand;
    if (!can_be_replaced(step, operand))
        step->kind = STEP_UNSUPPORTED;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || only_names_memory(step) ||
        step->memory_count == sizeof step->memory / sizeof *step->memory)
        return;
    step->memory[step->memory_count++] = operand;
    step->stores |= step_stores(step, operand);
}

static void note_register(struct step *step, const ZydisDecodedOperand *operand)
{
    ZydisRegister name = operand->reg.value;
    step->gprs |= 1U << gprs[name];
    if ((name == ZYDIS_REGISTER_FS || name == ZYDIS_REGISTER_GS) &&
        operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && step->kind == STEP_PLAIN)
        step->kind = STEP_UNSUPPORTED;
}

/* New extensions all start with VEX, EVEX or REX2, so the host may know what Zydis does not. */
static void note_unknown(struct step *step)
{
    static const uint8_t escapes[] = {0xc4, 0xc5, 0x62, 0xd5};
    ZydisDecodedInstruction *instruction = &step->instruction;
    uint8_t length = 1;
    while (length < ZYDIS_MAX_INSTRUCTION_LENGTH &&
           ZydisDecoderDecodeInstruction(&decoder, NULL, step->bytes, length, instruction) ==
               ZYDIS_STATUS_NO_MORE_DATA)
        length++;
    *instruction = (ZydisDecodedInstruction){.length = length};
    step->kind = memchr(escapes, step->bytes[0], sizeof escapes) ? STEP_UNSUPPORTED : STEP_INVALID;
}

bool step_decode(struct step *step, uint64_t address, const uint8_t *bytes, size_t available)
{
    memset(step, 0, offsetof(struct step, instruction));
    step->address = address;
    step->bytes = bytes;
    ZydisDecodedInstruction *instruction = &step->instruction;
    ZydisDecoderContext context;
    ZyanStatus status =
        ZydisDecoderDecodeInstruction(&decoder, &context, bytes, available, instruction);
    if (status == ZYDIS_STATUS_NO_MORE_DATA)
        return false;
    if (!ZYAN_SUCCESS(status)) {
        note_unknown(step);
        return true;
    }
    ZydisDecoderDecodeOperands(&decoder, &context, instruction, step->operands,
                               instruction->operand_count);
    step->kind = kind_of(step);
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (step->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            note_memory(step, &step->operands[i]);
        else if (step->operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            note_register(step, &step->operands[i]);
    return true;
}
