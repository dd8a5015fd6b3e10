#include "trace/translator/operand.h"

#include "trace/translator/exchange.h"

enum {
    PREFIX_FS = 0x64,
    PREFIX_GS = 0x65,
    PREFIX_ADDRESS_SIZE = 0x67,
    PREFIX_DS = 0x3e, /* does nothing; to drop a prefix could bring an ignored REX to life */
};

/* Zydis gives the stack's operands as they are before the instruction. */
static int64_t displacement_of(const struct step *step, const ZydisDecodedOperand *operand)
{
    int64_t displacement = operand->mem.disp.value, bytes = operand->size / 8;
    if (operand->mem.base != ZYDIS_REGISTER_RSP)
        return displacement;
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return step_stores(step, operand) ? -bytes : 0;
    return displacement + (step->instruction.mnemonic == ZYDIS_MNEMONIC_POP ? bytes : 0);
}

static bool is_narrow(const struct step *step, const ZydisDecodedOperand *operand)
{
    return step->instruction.address_width == 32 && operand->mem.base != ZYDIS_REGISTER_RSP &&
           operand->mem.base != ZYDIS_REGISTER_RBP;
}

bool operand_compute_plus(struct emitter *out, unsigned gpr, const struct step *step,
                          const ZydisDecodedOperand *operand, uint64_t addend)
{
    if (operand_has_segment(operand) || is_narrow(step, operand) ||
        step->instruction.mnemonic == ZYDIS_MNEMONIC_XLAT)
        return false;
    addend += operand_counts_from_rip(operand) ? step_end(step) : 0;
    emit_constant(out, gpr, addend + (uint64_t)displacement_of(step, operand));
    unsigned base = step_gpr(operand->mem.base), index = step_gpr(operand->mem.index);
    if (base != NO_GPR)
        emit_lea(out, gpr, base == RSP ? at_sum(base, gpr, 0) : at_sum(gpr, base, 0));
    if (index != NO_GPR)
        emit_lea(out, gpr, at_sum(gpr, index, (unsigned)__builtin_ctz(operand->mem.scale)));
    return true;
}

static void add_to_segment(struct emitter *out, unsigned gpr, ZydisRegister segment,
                           struct address address)
{
    emit_load(out, gpr,
              at_variable(segment == ZYDIS_REGISTER_FS ? &exchange.fs_base : &exchange.gs_base), 8);
    if (address.index != NO_GPR)
        emit_lea(out, gpr, at_sum(gpr, address.index, address.scale_log2));
    struct address rest = address.base == NO_GPR ? at_offset(gpr, 0) : at_sum(address.base, gpr, 0);
    rest.displacement = address.displacement;
    emit_lea(out, gpr, rest);
}

void operand_compute(struct emitter *out, unsigned gpr, const struct step *step,
                     const ZydisDecodedOperand *operand)
{
    int64_t displacement = displacement_of(step, operand);
    struct address address = {
        .displacement = (int32_t)displacement,
        .base = (uint8_t)step_gpr(operand->mem.base),
        .index = (uint8_t)step_gpr(operand->mem.index),
        .scale_log2 = operand->mem.scale ? (uint8_t)__builtin_ctz(operand->mem.scale) : 0,
        .is_narrow = is_narrow(step, operand),
    };
    if (step->instruction.mnemonic == ZYDIS_MNEMONIC_XLAT) {
        emit_store(out, at_variable(exchange.kept), RAX, 4);
        emit_load(out, gpr, at_variable(exchange.kept), 1);
        address.index = (uint8_t)gpr;
    }
    if (operand_has_segment(operand)) {
        add_to_segment(out, gpr, operand->mem.segment, address);
    } else if (address.base == NO_GPR && address.index == NO_GPR) {
        uint64_t value = (operand_counts_from_rip(operand) ? step_end(step) : 0) + displacement;
        emit_constant(out, gpr, address.is_narrow ? (uint32_t)value : value);
    } else {
        emit_lea(out, gpr, address);
    }
}

/* Where the bits X and B are, or NULL. Only REX has them the right way up. */
static uint8_t *extension_byte(const ZydisDecodedInstruction *instruction, uint8_t *copy)
{
    switch (instruction->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        return instruction->raw.vex.size == 3 ? copy + instruction->raw.vex.offset + 1 : NULL;
    case ZYDIS_INSTRUCTION_ENCODING_XOP:
        return copy + instruction->raw.xop.offset + 1;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        return copy + instruction->raw.evex.offset + 1;
    default:
        return instruction->attributes & ZYDIS_ATTRIB_HAS_REX ? copy + instruction->raw.rex.offset
                                                              : NULL;
    }
}

unsigned operand_stand_ins(const struct step *step)
{
    /* As a base, the others need more bytes. */
    const unsigned low = 0xff & ~(1U << RSP | 1U << RBP);
    uint8_t unused[ZYDIS_MAX_INSTRUCTION_LENGTH];
    return extension_byte(&step->instruction, unused) ? low | low << 8 : low;
}

void operand_copy_step(struct emitter *out, const struct step *step, unsigned gpr)
{
    const ZydisDecodedInstruction *instruction = &step->instruction;
    const ZydisDecodedInstructionRaw *raw = &instruction->raw;
    bool has_modrm = instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM;
    unsigned head = has_modrm ? raw->modrm.offset : raw->disp.offset;
    uint8_t *copy = out->at;
    emit_bytes(out, step->bytes, head);
    for (unsigned i = 0; i < raw->prefix_count; i++)
        if (copy[i] == PREFIX_FS || copy[i] == PREFIX_GS || copy[i] == PREFIX_ADDRESS_SIZE)
            copy[i] = PREFIX_DS;
    uint8_t *extension = extension_byte(instruction, copy);
    if (extension && instruction->attributes & ZYDIS_ATTRIB_HAS_REX)
        *extension = (uint8_t)((*extension & (has_modrm ? ~3U : ~7U)) | gpr >> 3);
    else if (extension)
        *extension = (uint8_t)((*extension | 0x60) ^ (gpr >> 3) << 5);
    if (!has_modrm) {
        /* A move between the accumulator and a whole address, as its ordinary form. */
        copy[head - 1] = 0x88 | ((instruction->opcode & 3) ^ 2);
        EMIT(out, gpr & 7);
        return;
    }
    EMIT(out, (uint8_t)(raw->modrm.reg << 3 | (gpr & 7)));
    unsigned tail =
        head + 1 + !!(instruction->attributes & ZYDIS_ATTRIB_HAS_SIB) + raw->disp.size / 8;
    emit_bytes(out, step->bytes + tail, instruction->length - tail);
}
