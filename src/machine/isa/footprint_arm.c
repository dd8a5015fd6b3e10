#include "machine/isa/footprint.h"

#include <stdlib.h>
#include <string.h>

static unsigned bytes_of(const struct raw_instruction *raw, const struct instruction *instruction)
{
    if (raw_is(raw, "*LNd* *LNq* *DUPd* *DUPq*")) {
        const char *size = raw->opcode + 4 + strcspn(raw->opcode + 4, "0123456789");
        return (unsigned)(raw->opcode[3] - '0') * (unsigned)strtoul(size, NULL, 10) / 8;
    }
    if (raw_is(raw, "*RB* *RSB* *EXB *LDAB *STLB"))
        return 1;
    if (raw_is(raw, "*RH* *RSH* *EXH *LDAH *STLH"))
        return 2;
    return instruction->access_bytes ? instruction->access_bytes : 4;
}

/* LLVM packs some offsets as a magnitude of so many bits, below a bit for subtraction. */
static int32_t unpack(int64_t packed, unsigned bits)
{
    int32_t magnitude = (int32_t)(packed & ((1 << bits) - 1));
    return packed >> bits & 1 ? -magnitude : magnitude;
}

/* What a load or store of one or two registers adds to its base. */
static struct sum offset_of(const struct raw_instruction *raw, const struct raw_operand *base,
                            unsigned bytes)
{
    enum {
        MINUS_ZERO = INT32_MIN,
        SHIFT_KIND = 13, /* its place in a packed offset */
        LEFT = 2,
    };
    struct sum sum = {.base = base->name.numbers[0], .scale = 1};
    if (!base[1].is_register) {
        int32_t constant = base[1].immediate == MINUS_ZERO ? 0 : (int32_t)base[1].immediate;
        sum.displacement = raw_is(raw, "VLDR* VSTR*") ? unpack(constant, 8) * (bytes == 2 ? 2 : 4)
                           : raw_is(raw, "tLDR* tSTR* t2LDREX t2STREX") ? constant * (int32_t)bytes
                                                                        : constant;
        return sum;
    }
    sum.index = base[1].name.numbers[0];
    int64_t packed = base[2].immediate;
    if (raw->opcode[0] == 't')
        sum.scale = (uint8_t)(raw_is(raw, "t2*") ? 1 << (packed & 3) : 1);
    else if (!sum.index)
        sum.displacement = unpack(packed, raw_is(raw, "*RH* *RS* *RD*") ? 8 : 12);
    else if ((packed >> SHIFT_KIND & 7) == LEFT && (packed & 31) < 8)
        sum.scale = (uint8_t)(1 << (packed & 31));
    return sum;
}

static const struct raw_operand *find_base(const struct raw_instruction *raw, unsigned number)
{
    /* A store's data comes first, and may be the same register. */
    unsigned data = raw_is(raw, "STRD* t2STRD*") ? 2 : raw_is(raw, "STR* tSTR* t2STR*");
    for (unsigned i = 0; i + 2 < RAW_MAX_OPERANDS; i++) {
        const struct raw_operand *operand = &raw->operands[i];
        if (!operand->is_register || operand->is_written)
            continue;
        if (!data && operand->name.numbers[0] == number)
            return operand;
        data -= data > 0;
    }
    return NULL;
}

static void fix_list(const struct raw_instruction *raw, struct byte_span *span, struct sum *step)
{
    int32_t bytes = (int32_t)span->bytes;
    bool descends = raw_is(raw, "tPUSH *DB *DB_UPD *DA *DA_UPD");
    span->start.displacement = (descends ? -bytes : 0) + (raw_is(raw, "*MIB* *MDA*") ? 4 : 0);
    step->displacement = descends ? -bytes : bytes;
}

void footprint_fix_arm(const struct raw_instruction *raw, const struct instruction *instruction,
                       struct footprint *footprint)
{
    uint8_t number = instruction->sum.base;
    if (!(instruction->loads || instruction->stores) || !number)
        return;
    struct byte_span span = {{.base = number}, bytes_of(raw, instruction)};
    struct sum step = {.base = number, .displacement = (int32_t)span.bytes};
    const struct raw_operand *base = find_base(raw, number);
    if (raw_is(raw, "*LDM* *STM* tPUSH tPOP")) {
        fix_list(raw, &span, &step);
    } else if (base && (raw_is(raw, "t2LDREX t2STREX") ||
                        (raw_is(raw, "*LDR* *STR*") && !raw_is(raw, "*EX*")))) {
        step = offset_of(raw, base, span.bytes);
        span.start = raw_is(raw, "*_POST*") ? span.start : step;
    } else if (instruction->sum.index) {
        step = (struct sum){.base = number, .index = instruction->sum.index, .scale = 1};
    }
    footprint->load = footprint->store = span;
    footprint->stepped = instruction->written_back;
    footprint->step = step;
}
