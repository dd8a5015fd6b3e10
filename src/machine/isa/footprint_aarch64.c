#include "machine/isa/footprint.h"

#include <string.h>

static bool has_class(const struct raw_operand *operand, const char *patterns)
{
    return operand->register_class && glob_matches_any(patterns, operand->register_class);
}

static unsigned letter_bytes(char letter)
{
    switch (letter) {
    case 'B':
    case 'b':
        return 1;
    case 'H':
    case 'h':
        return 2;
    case 'W':
    case 'S':
    case 's':
        return 4;
    case 'Q':
        return 16;
    default:
        return 8;
    }
}

/* Of one register's part. The capitals of an opcode end in any width less than the register's, as
 * in LDRBBui, LDURSHWi and LDADDALH. */
static unsigned scalar_bytes(const struct raw_instruction *raw, const struct raw_operand *data)
{
    char stem[16] = {0};
    size_t length = strspn(raw->opcode, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    memcpy(stem, raw->opcode, length < sizeof stem ? length : sizeof stem - 1);
    if (glob_matches_any("*B *SBW *SBX", stem))
        return 1;
    if (glob_matches_any("*H *SHW *SHX", stem))
        return 2;
    return glob_matches_any("*SW", stem) ? 4 : data->name.bytes;
}

/* Of each register of a list, as in LD2i16, LD1Rv4s and ST1Twov16b. */
static unsigned list_bytes(const struct raw_instruction *raw)
{
    const char *end = raw->opcode + strcspn(raw->opcode, "_");
    if (raw->opcode[3] == 'R')
        return letter_bytes(end[-1]);
    if (raw->opcode[3] == 'i')
        return raw_is(raw, "*i8*") ? 1 : raw_is(raw, "*i16*") ? 2 : raw_is(raw, "*i32*") ? 4 : 8;
    return raw_is(raw, "*v8b* *v4h* *v2s* *v1d*") ? 8 : 16;
}

/* Vectors are taken to have 128 bits. A name has the element's width in memory, and then any other
 * width that it has in the register, as in LD1SB_H_IMM. */
static void fix_scalable(const struct raw_instruction *raw, const struct raw_operand *offset,
                         struct byte_span *span)
{
    const char *end = raw->opcode + strcspn(raw->opcode, "_");
    unsigned element = letter_bytes(end[-1]);
    bool is_widened = end[0] && strchr("HSD", end[1]) && (!end[2] || end[2] == '_');
    unsigned lanes = 16 / (is_widened ? letter_bytes(end[1]) : element);
    if (raw_is(raw, "LDR_* STR_*"))
        span->bytes = raw_is(raw, "*_P*") ? 2 : 16;
    else if (raw_is(raw, "LD1RQ_* LD1RO_*"))
        span->bytes = raw_is(raw, "LD1RQ_*") ? 16 : 32;
    else if (raw_is(raw, "LD1R*"))
        span->bytes = element;
    else
        span->bytes = raw->operands[0].name.count * lanes * element;
    if (offset->is_register)
        span->start.scale =
            (uint8_t)(raw_is(raw, "LD1RQ_* LD1RO_*") ? letter_bytes(end[1]) : element);
    else
        span->start.displacement = (int32_t)(offset->immediate * span->bytes);
}

void footprint_fix_aarch64(const struct raw_instruction *raw, const struct instruction *instruction,
                           struct footprint *footprint)
{
    unsigned place = 0;
    while (place < raw->operand_count &&
           (raw->operands[place].is_written || !has_class(&raw->operands[place], "GPR64sp")))
        place++;
    if (!(instruction->loads || instruction->stores) || !place || place == raw->operand_count)
        return;
    const struct raw_operand *base = &raw->operands[place], *offset = base + 1;
    struct byte_span span = footprint->load;
    if (has_class(&raw->operands[0], "ZPR* PPR*")) {
        fix_scalable(raw, offset, &span);
    } else if (raw_is(raw, "LD1* LD2* LD3* LD4* ST1* ST2* ST3* ST4*")) {
        const struct raw_operand *list = base[-1].is_register ? base - 1 : base - 2;
        span.bytes = list->name.count * list_bytes(raw);
        /* With no register to add, the address moves on by what was accessed. */
        footprint->step.index = offset->name.numbers[0];
        footprint->step.scale = 1;
        footprint->step.displacement = offset->name.count ? 0 : (int32_t)span.bytes;
    } else {
        bool is_pair = raw_is(raw, "LDP* STP* LDNP* STNP* LDXP* LDAXP* STXP* STLXP* CASP*");
        span.bytes = scalar_bytes(raw, base - 1) * (is_pair ? 2 : 1);
        if (raw_is(raw, "*roW *roX"))
            span.start.scale = (uint8_t)(offset[2].immediate ? span.bytes : 1);
    }
    span.bytes += !span.bytes;
    footprint->load = footprint->store = span;
}
