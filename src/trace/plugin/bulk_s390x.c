/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The storage-to-storage instructions that target/s390x/tcg/mem_helper.c does through
 * access_prepare(). QEMU reports the rest, such as `clc` and `tr`. */
#include "trace/plugin/bulk.h"
#include "trace/plugin/integers.h"

#include <string.h>

enum {
    MVCL = 0x0e,
    EX = 0x44,
    MVCLE = 0xa8,
    EXRL = 0xc6, /* with 0 after its register */
    MVN = 0xd1,
    MVC = 0xd2,
    MVZ = 0xd3,
    NC = 0xd4,
    OC = 0xd6,
    XC = 0xd7,
    MVCIN = 0xe8,
    MVO = 0xf1,
    MVST = 0xb255,
    MVCRL = 0xe50a,
};

enum {
    LONGEST = 6,
    FIRST_INTEGER = 2, /* GDB's number of r0 */
    PAGE_BYTES = 4096,
    INLINE_CLEARING = 32, /* up to this, QEMU clears with plain stores */
};

/* `bits` are padded to six bytes, and counted from the left, as in IBM's manuals. */
static unsigned field(uint64_t bits, unsigned first, unsigned count)
{
    return (unsigned)(bits >> (8 * LONGEST - first - count) & ((UINT64_C(1) << count) - 1));
}

static uint64_t integer(unsigned number)
{
    return integers_read(FIRST_INTEGER + number);
}

static uint64_t integer_or_zero(unsigned number)
{
    return number ? integer(number) : 0;
}

static uint64_t operand(uint64_t bits, unsigned first)
{
    return integer_or_zero(field(bits, first, 4)) + field(bits, first + 4, 12);
}

static uint64_t min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t rest_of_page(uint64_t address)
{
    return PAGE_BYTES - address % PAGE_BYTES;
}

static bool has_two_operands(uint64_t bits)
{
    static const uint8_t opcodes[] = {MVN, MVC, MVZ, NC, OC, XC, MVCIN, MVO};
    return memchr(opcodes, (int)field(bits, 0, 8), sizeof opcodes) || field(bits, 0, 16) == MVCRL;
}

static bool clears(uint64_t bits)
{
    return field(bits, 0, 8) == XC && field(bits, 16, 16) == field(bits, 32, 16);
}

static void trace_two_operands(struct bulk instruction)
{
    uint64_t bits = instruction.bits, target = operand(bits, 16), source = operand(bits, 32);
    unsigned opcode = field(bits, 0, 8);
    uint64_t bytes = 1 + (field(bits, 0, 16) == MVCRL ? integer(0) & 0xff
                                                      : field(bits, 8, opcode == MVO ? 4 : 8));
    if (opcode == MVCIN)
        source -= bytes - 1;
    /* A move by one byte spreads the first, and reads no other. */
    bool fills = opcode == MVC && target == source + 1;
    if (!clears(bits))
        bulk_access(instruction, false, source,
                    fills           ? 1
                    : opcode == MVO ? field(bits, 12, 4) + 1
                                    : bytes);
    bulk_access(instruction, true, target, bytes);
}

/* Each operand is a pair of registers: an address and a length. The target's rest is padded. */
static void trace_long_move(struct bulk instruction)
{
    unsigned first = field(instruction.bits, 8, 4) & ~1U;
    unsigned second = field(instruction.bits, 12, 4) & ~1U;
    uint64_t target = integer(first), target_bytes = integer(first + 1);
    uint64_t source = integer(second), source_bytes = integer(second + 1);
    if (field(instruction.bits, 0, 8) == MVCL) {
        target_bytes &= 0xffffff;
        source_bytes &= 0xffffff;
    } else { /* it stops at the end of a page, and the program repeats it */
        target_bytes = min(target_bytes, rest_of_page(target));
        if (source_bytes)
            target_bytes = min(target_bytes, min(source_bytes, rest_of_page(source)));
    }
    bulk_access(instruction, false, source, min(source_bytes, target_bytes));
    bulk_access(instruction, true, target, target_bytes);
}

static void trace_string_move(struct bulk instruction)
{
    uint64_t target = integer(field(instruction.bits, 24, 4));
    uint64_t source = integer(field(instruction.bits, 28, 4));
    uint64_t bytes = min(rest_of_page(target), rest_of_page(source));
    const uint8_t *end = memchr(bulk_memory(source), (uint8_t)integer(0), bytes);
    if (end)
        bytes = (uint64_t)(end - bulk_memory(source)) + 1;
    bulk_access(instruction, false, source, bytes);
    bulk_access(instruction, true, target, bytes);
}

/* It runs the instruction at `address`, with a register's low byte as its length. QEMU does only
 * these four in place; any other gets a block of its own. */
static void trace_execute(struct bulk instruction, uint64_t address, unsigned length_register)
{
    static const uint8_t opcodes[] = {MVC, NC, OC, XC};
    const uint8_t *bytes = bulk_memory(address);
    if (!memchr(opcodes, bytes[0], sizeof opcodes))
        return;
    instruction.bits = 0;
    for (unsigned i = 0; i < LONGEST; i++)
        instruction.bits = instruction.bits << 8 | bytes[i];
    instruction.bits |= (integer_or_zero(length_register) & 0xff) << 32;
    trace_two_operands(instruction);
}

/* A relative `exrl` is restated as this bit, its target in halfwords, and its register. */
#define RESTATED (UINT64_C(1) << 53)

static bool recognise(uint64_t *bits, unsigned size, uint64_t address)
{
    if (size > LONGEST)
        return false;
    *bits <<= 8 * (LONGEST - size);
    unsigned opcode = field(*bits, 0, 8);
    if (opcode == EXRL && field(*bits, 12, 4) == 0) {
        uint64_t halfwords = address / 2 + (uint64_t)(int32_t)field(*bits, 16, 32);
        *bits = RESTATED | (halfwords << 4 & (RESTATED - 1)) | field(*bits, 8, 4);
        return true;
    }
    if (clears(*bits))
        return field(*bits, 8, 8) + 1 > INLINE_CLEARING;
    return has_two_operands(*bits) || opcode == EX || opcode == MVCL || opcode == MVCLE ||
           field(*bits, 0, 16) == MVST;
}

static void trace(struct bulk instruction)
{
    uint64_t bits = instruction.bits;
    if (bits & RESTATED)
        trace_execute(instruction, (bits ^ RESTATED) >> 4 << 1, bits & 15);
    else if (field(bits, 0, 8) == EX)
        trace_execute(instruction, integer_or_zero(field(bits, 12, 4)) + operand(bits, 16),
                      field(bits, 8, 4));
    else if (has_two_operands(bits))
        trace_two_operands(instruction);
    else if (field(bits, 0, 16) == MVST)
        trace_string_move(instruction);
    else
        trace_long_move(instruction);
}

const struct bulk_arch bulk_s390x = {"s390_cpu_gdb_read_register", recognise, trace};
