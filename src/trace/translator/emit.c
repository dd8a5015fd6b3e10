#include "trace/translator/emit.h"

#include <string.h>

enum {
    REX = 0x40,
    REX_W = 8,
    SEGMENT_GS = 0x65,
    OPERAND_SIZE = 0x66,
    ADDRESS_SIZE = 0x67,
    RM_SIB = 4,
    RM_NO_BASE = 5,
};

void emit_bytes(struct emitter *out, const void *bytes, size_t count)
{
    out->at = mempcpy(out->at, bytes, count);
}

static void put_32(struct emitter *out, uint32_t value)
{
    emit_bytes(out, &value, sizeof value);
}

static unsigned high_bit(unsigned gpr)
{
    return gpr >> 3 & 1;
}

static void put_registers(struct emitter *out, unsigned reg, struct address address)
{
    bool has_base = address.base != NO_GPR, has_index = address.index != NO_GPR;
    unsigned base = has_base ? address.base & 7 : RM_NO_BASE;
    unsigned mode = !has_base || (!address.displacement && base != RM_NO_BASE) ? 0
                    : address.displacement == (int8_t)address.displacement     ? 1
                                                                               : 2;
    bool has_sib = has_index || !has_base || base == RM_SIB;
    *out->at++ = (uint8_t)(mode << 6 | (reg & 7) << 3 | (has_sib ? RM_SIB : base));
    if (has_sib)
        *out->at++ = (uint8_t)(address.scale_log2 << 6 |
                               (has_index ? address.index & 7 : RM_SIB) << 3 | base);
    if (mode == 1)
        *out->at++ = (uint8_t)address.displacement;
    else if (mode == 2 || !has_base)
        put_32(out, (uint32_t)address.displacement);
}

/* An opcode above 0xff has two bytes. `following` bytes of the instruction are still to come. */
static void put(struct emitter *out, bool is_wide, unsigned opcode, unsigned reg,
                struct address address, unsigned following)
{
    unsigned rex = (is_wide ? REX_W : 0) | high_bit(reg) << 2;
    if (!address.variable)
        rex |= high_bit(address.index) << 1 | high_bit(address.base);
    if (address.has_gs)
        *out->at++ = SEGMENT_GS;
    if (address.is_narrow)
        *out->at++ = ADDRESS_SIZE;
    if (rex)
        *out->at++ = (uint8_t)(REX | rex);
    if (opcode > UINT8_MAX)
        *out->at++ = (uint8_t)(opcode >> 8);
    *out->at++ = (uint8_t)opcode;
    if (!address.variable) {
        put_registers(out, reg, address);
        return;
    }
    *out->at++ = (uint8_t)((reg & 7) << 3 | RM_NO_BASE);
    uintptr_t end = (uintptr_t)out->at + sizeof(uint32_t) + following;
    put_32(out, (uint32_t)((uintptr_t)address.variable - end));
}

void emit_load(struct emitter *out, unsigned gpr, struct address from, unsigned bytes)
{
    put(out, bytes == 8, bytes == 1 ? 0x0fb6 : bytes == 2 ? 0x0fb7 : 0x8b, gpr, from, 0);
}

void emit_load_signed(struct emitter *out, unsigned gpr, struct address from, unsigned bytes)
{
    put(out, true,
        bytes == 1   ? 0x0fbe
        : bytes == 2 ? 0x0fbf
        : bytes == 4 ? 0x63
                     : 0x8b,
        gpr, from, 0);
}

void emit_store(struct emitter *out, struct address to, unsigned gpr, unsigned bytes)
{
    put(out, bytes == 8, 0x89, gpr, to, 0);
}

void emit_lea(struct emitter *out, unsigned gpr, struct address address)
{
    put(out, true, 0x8d, gpr, address, 0);
}

void emit_constant(struct emitter *out, unsigned gpr, uint64_t value)
{
    bool is_wide = value > UINT32_MAX;
    if (is_wide || high_bit(gpr))
        *out->at++ = (uint8_t)(REX | (is_wide ? REX_W : 0) | high_bit(gpr));
    *out->at++ = (uint8_t)(0xb8 | (gpr & 7));
    emit_bytes(out, &value, is_wide ? sizeof value : sizeof(uint32_t));
}

void emit_store_constant(struct emitter *out, struct address to, uint32_t value, unsigned bytes)
{
    if (bytes == 2)
        *out->at++ = OPERAND_SIZE;
    put(out, false, 0xc7, 0, to, bytes);
    emit_bytes(out, &value, bytes);
}

static void put_short_form(struct emitter *out, unsigned opcode, unsigned gpr)
{
    if (high_bit(gpr))
        *out->at++ = REX | 1;
    *out->at++ = (uint8_t)(opcode | (gpr & 7));
}

void emit_move(struct emitter *out, unsigned to, unsigned from)
{
    EMIT(out, (uint8_t)(REX | REX_W | high_bit(to) << 2 | high_bit(from)), 0x8b,
         (uint8_t)(0xc0 | (to & 7) << 3 | (from & 7)));
}

void emit_jump_through(struct emitter *out, struct address address)
{
    put(out, false, 0xff, 4, address, 0);
}

void emit_push(struct emitter *out, unsigned gpr)
{
    put_short_form(out, 0x50, gpr);
}

void emit_pop(struct emitter *out, unsigned gpr)
{
    put_short_form(out, 0x58, gpr);
}

/* The oldest instruction that can do it, which the host has if it has the program's own. */
static ZydisMnemonic mnemonic_to_store(ZydisRegister source, unsigned bytes)
{
    if (ZydisRegisterGetClass(source) == ZYDIS_REGCLASS_MASK)
        return bytes == 8 ? ZYDIS_MNEMONIC_KMOVQ : ZYDIS_MNEMONIC_KMOVW;
    return bytes == 16 && ZydisRegisterGetId(source) < 16 ? ZYDIS_MNEMONIC_MOVUPS
                                                          : ZYDIS_MNEMONIC_VMOVUPS;
}

void emit_store_special(struct emitter *out, struct address to, ZydisRegister source,
                        unsigned bytes)
{
    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
        .mnemonic = mnemonic_to_store(source, bytes),
        .operand_count = 2,
        .operands = {{.type = ZYDIS_OPERAND_TYPE_MEMORY,
                      .mem = {.base = ZydisRegisterEncode(ZYDIS_REGCLASS_GPR64, to.base),
                              .displacement = to.displacement,
                              .size = (uint16_t)bytes}},
                     {.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = source}},
    };
    if (request.mnemonic == ZYDIS_MNEMONIC_VMOVUPS &&
        (bytes == 64 || ZydisRegisterGetId(source) >= 16)) {
        request.operands[request.operand_count++] = request.operands[1];
        request.operands[1].reg.value = ZYDIS_REGISTER_K0;
    }
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (!ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(&request, out->at, &length)))
        __builtin_trap();
    out->at += length;
}

void emit_aim(uint8_t *site, const uint8_t *target)
{
    uint32_t distance = (uint32_t)((uintptr_t)target - (uintptr_t)site - sizeof distance);
    memcpy(site, &distance, sizeof distance);
}

static uint8_t *put_site(struct emitter *out, const uint8_t *target)
{
    uint8_t *site = out->at;
    emit_aim(site, target);
    out->at += sizeof(uint32_t);
    return site;
}

uint8_t *emit_jump(struct emitter *out, const uint8_t *target)
{
    *out->at++ = 0xe9;
    return put_site(out, target);
}

uint8_t *emit_jump_if(struct emitter *out, unsigned condition, const uint8_t *target)
{
    EMIT(out, 0x0f, (uint8_t)(0x80 | condition));
    return put_site(out, target);
}

void emit_jump_if_rcx_is_zero(struct emitter *out, const uint8_t *target)
{
    EMIT(out, 0xe3, (uint8_t)(target - (out->at + 2)));
}
