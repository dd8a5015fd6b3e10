/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/polling.h"

#include "trace/plugin/x86_prefixes.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

enum {
    PAGE_BYTES = 4096,
    X86_MAX_BYTES = 15,
};

/* An instruction that neither stores nor calls; its size is 0 for any other, or an unknown one. */
struct step {
    unsigned size;
    enum {
        GOES_ON,
        MAY_JUMP,
        JUMPS
    } flow;
    int32_t distance; /* from its start */
};

/* Sets of registers have a bit for each. */
struct effects {
    bool loads;
    uint32_t inputs, outputs; /* an input is read before it is written */
    uint32_t counters, bases; /* of AArch64: stepped by a constant, and loaded through */
};

static bool note(struct effects *effects, uint32_t read, uint32_t written)
{
    effects->inputs |= read & ~effects->outputs;
    effects->outputs |= written;
    return true;
}

static uint32_t x86_address_registers(const uint8_t *modrm, unsigned rex)
{
    const unsigned sp = 4, bp = 5;
    bool has_sib = (*modrm & 7) == sp;
    unsigned base = modrm[has_sib] & 7;
    uint32_t registers = *modrm >> 6 == 0 && base == bp ? 0 : 1U << (base | (rex & 1) << 3);
    return has_sib ? registers | 1U << ((modrm[1] >> 3 & 7) | (rex & 2) << 2) : registers;
}

/* An instruction with a ModRM byte, whose `rm` is 0 for memory. */
static bool x86_follow_operands(struct effects *effects, unsigned opcode, unsigned extension,
                                uint32_t reg, uint32_t rm)
{
    bool is_arithmetic = opcode < 0x40 && (opcode & 7) < 4, has_constant = (opcode & ~3U) == 0x80;
    if ((opcode & ~3U) == 0x38 || (opcode & ~1U) == 0x84) /* cmp, test */
        return note(effects, reg | rm, 0);
    if ((has_constant && extension == 7) || ((opcode & ~1U) == 0xf6 && extension == 0))
        return note(effects, rm, 0);
    if (opcode == 0x8b || opcode == 0x8d || opcode == 0x63 || (opcode & ~9U) == 0x0fb6)
        return note(effects, rm, reg);                      /* mov, lea, movsx, movzx */
    if ((opcode & ~1U) == 0x86 || (opcode & ~1U) == 0x0fb0) /* xchg, cmpxchg */
        return !rm && note(effects, 0, opcode >> 8 ? 1 : reg);
    if (is_arithmetic && opcode & 2)
        return note(effects, reg | rm, reg);
    if (opcode == 0x89 || (opcode == 0x31 && reg == rm)) /* mov, and xor's zero */
        return rm && note(effects, opcode == 0x89 ? reg : 0, rm);
    bool shifts = opcode == 0xc1 || opcode == 0xd1;
    return rm && (is_arithmetic || has_constant || shifts) &&
           note(effects, is_arithmetic ? reg | rm : rm, rm);
}

static unsigned x86_operand_bytes(const uint8_t *modrm)
{
    unsigned mode = *modrm >> 6, has_sib = mode != 3 && (*modrm & 7) == 4;
    bool is_absolute = mode == 0 && (modrm[has_sib] & 7) == 5;
    return 1 + has_sib + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

static unsigned x86_constant_bytes(unsigned opcode, struct x86_prefixes prefixes)
{
    static const uint8_t narrow[] = {0x3c, 0x80, 0x83, 0xa8, 0xc1, 0xf6};
    static const uint8_t wide[] = {0x3d, 0x81, 0xa9, 0xf7};
    bool moves = (opcode & ~7U) == 0xb8;
    if (opcode >> 8 || !(moves || memchr(wide, (int)opcode, sizeof wide)))
        return !(opcode >> 8) && memchr(narrow, (int)opcode, sizeof narrow);
    if (prefixes.rex & 8)
        return moves ? 8 : 4;
    return prefixes.is_data16 ? 2 : 4;
}

static struct step x86_step(const uint8_t *code, size_t room, struct effects *effects)
{
    uint8_t bytes[2 * X86_MAX_BYTES] = {0};
    memcpy(bytes, code, MIN(room, X86_MAX_BYTES));
    if (bytes[0] >> 4 == 7 || bytes[0] == 0xeb)
        return (struct step){2, bytes[0] == 0xeb ? JUMPS : MAY_JUMP, 2 + (int8_t)bytes[1]};
    if (bytes[0] == 0x0f && bytes[1] >> 4 == 8) /* so far that it leaves the loop */
        return (struct step){6, GOES_ON, 0};
    struct x86_prefixes prefixes = x86_read_prefixes(bytes, X86_MAX_BYTES);
    const uint8_t *at = bytes + prefixes.size;
    unsigned opcode = *at++, rex = prefixes.rex;
    if (opcode == 0x0f)
        opcode = opcode << 8 | *at++;
    if ((opcode & ~1U) == 0x3c || (opcode & ~1U) == 0xa8) { /* cmp and test, of the accumulator */
        note(effects, 1, 0);
    } else if ((opcode & ~7U) == 0xb8) { /* mov of a constant */
        note(effects, 0, 1U << ((opcode & 7) | (rex & 1) << 3));
    } else {
        bool has_memory = *at >> 6 != 3;
        unsigned extension = *at >> 3 & 7;
        note(effects, has_memory ? x86_address_registers(at, rex) : 0, 0);
        effects->loads |= has_memory && opcode != 0x8d;
        if (!x86_follow_operands(effects, opcode, extension, 1U << (extension | (rex & 4) << 1),
                                 has_memory ? 0 : 1U << ((*at & 7) | (rex & 1) << 3)))
            return (struct step){0};
        at += x86_operand_bytes(at);
    }
    return (struct step){.size = (unsigned)(at - bytes) + x86_constant_bytes(opcode, prefixes)};
}

static bool aarch64_follow(uint32_t bits, struct effects *effects)
{
    const uint32_t nop = 0xd503201f, zero = 1U << 31;
    uint32_t rd = 1U << (bits & 31), rn = 1U << (bits >> 5 & 31), rm = 1U << (bits >> 16 & 31);
    /* ldr with an unsigned offset; ldar, ldxr and ldaxr; ldapr; swp. */
    if ((bits & 0x3fc00000) == 0x39400000 || (bits & 0x3f600000) == 0x08400000 ||
        (bits & 0x3ffffc00) == 0x38bfc000 || (bits & 0x3f20fc00) == 0x38208000) {
        effects->loads = true;
        effects->bases |= rn;
        return note(effects, rn, rd & ~zero);
    }
    if ((bits & 0x1f800000) == 0x11000000 && rd == rn) {
        effects->counters |= rd;
        return true;
    }
    /* With a constant: add and sub; logic; ubfm and sbfm. */
    if ((bits & 0x1f800000) == 0x11000000 || (bits & 0x1f800000) == 0x12000000 ||
        (bits & 0x3f800000) == 0x13000000)
        return note(effects, rn, bits >> 29 & 1 ? rd & ~zero : rd);
    if ((bits & 0x1e000000) == 0x0a000000) /* logic, add and sub, of registers */
        return note(effects, rn | rm, rd & ~zero);
    if ((bits & 0x3f800000) == 0x12800000) /* movz and movn */
        return note(effects, 0, rd & ~zero);
    return bits == nop;
}

static int32_t aarch64_distance(uint32_t bits, unsigned lowest, unsigned count)
{
    return ((int32_t)(bits << (32 - lowest - count)) >> (32 - count)) * 4;
}

static struct step aarch64_step(const uint8_t *code, struct effects *effects)
{
    uint32_t bits;
    memcpy(&bits, code, sizeof bits);
    unsigned kind = bits >> 24;
    if (bits >> 26 == 5)
        return (struct step){4, JUMPS, aarch64_distance(bits, 0, 26)};
    if (kind == 0x54)
        return (struct step){4, MAY_JUMP, aarch64_distance(bits, 5, 19)};
    if ((kind & 0x7c) == 0x34) /* cbz, cbnz, tbz and tbnz */
        return (struct step){4, MAY_JUMP, aarch64_distance(bits, 5, kind & 2 ? 14 : 19)};
    return (struct step){.size = aarch64_follow(bits, effects) ? 4 : 0};
}

/* A counter that can end the loop only bounds the wait, as in libgomp, which gives no hint. */
static bool is_wait(const struct effects *effects, unsigned tests)
{
    return effects->loads &&
           (!effects->counters ||
            (tests > 1 && !(effects->bases & (effects->counters | effects->outputs))));
}

/* Any other conditional branch is taken to leave the loop. */
unsigned polling_loop_length(unsigned elf_machine, const uint8_t *code)
{
    if (elf_machine != EM_X86_64 && elf_machine != EM_AARCH64)
        return 0;
    const ptrdiff_t start = (ptrdiff_t)((uintptr_t)code % PAGE_BYTES);
    const uint8_t *page = code - start;
    struct effects effects = {0};
    ptrdiff_t at = start;
    unsigned tests = 0;
    for (unsigned count = 1; count <= POLLING_MAX_LENGTH && at >= 0 && at < PAGE_BYTES; count++) {
        struct step step = elf_machine == EM_X86_64
                               ? x86_step(page + at, (size_t)(PAGE_BYTES - at), &effects)
                               : aarch64_step(page + at, &effects);
        if (!step.size || effects.inputs & effects.outputs)
            return 0;
        tests += step.flow == MAY_JUMP;
        if (step.flow != GOES_ON && at + step.distance == start)
            return is_wait(&effects, tests) ? count : 0;
        at += step.flow == JUMPS ? step.distance : (ptrdiff_t)step.size;
    }
    return 0;
}
