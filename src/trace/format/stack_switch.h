/* SPDX-License-Identifier: MIT */
/* Recognises, from its bytes, an instruction that may move its thread to another stack: it sets the
 * stack pointer from memory or from a scratch register. Compilers restore their own stack from the
 * frame or from a register that calls preserve, so those are left out. A false alarm only costs
 * time.
 *
 * The plugin has no decoder, and must agree with the host on these. */
#ifndef TAKT_TRACE_FORMAT_STACK_SWITCH_H
#define TAKT_TRACE_FORMAT_STACK_SWITCH_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool register_is_among(unsigned number, uint32_t set)
{
    return set >> number & 1;
}

static inline bool x86_switches_stack(const uint8_t *bytes, unsigned size, bool is_64_bit)
{
    enum {
        SP = 4,
        BP = 5,
        XCHG = 0x87,
        MOV_TO_RM = 0x89,
        MOV_FROM_RM = 0x8b
    };
    const uint32_t scratch = is_64_bit ? 0x0fc7 : 0x07;
    unsigned rex = is_64_bit ? bytes[0] : 0;
    if (size < 2U + is_64_bit || (is_64_bit && (rex & 0xf8) != 0x48))
        return false;
    unsigned opcode = bytes[is_64_bit], modrm = bytes[is_64_bit + 1], mode = modrm >> 6;
    if (opcode != XCHG && opcode != MOV_TO_RM && opcode != MOV_FROM_RM)
        return false;
    unsigned reg = (modrm >> 3 & 7) | (rex & 4) << 1, rm = (modrm & 7) | (rex & 1) << 3;
    if (mode == 3)
        return (opcode != MOV_TO_RM && reg == SP && register_is_among(rm, scratch)) ||
               (opcode != MOV_FROM_RM && rm == SP && register_is_among(reg, scratch));
    return opcode != MOV_TO_RM && reg == SP && (rm != BP || mode == 0);
}

static inline bool aarch64_switches_stack(uint32_t word)
{
    return (word & 0xfffffc1f) == 0x9100001f && (word >> 5 & 31) < 19; /* mov sp, x0 to x18 */
}

/* Four bytes may be Arm's or Thumb's. */
static inline bool arm_switches_stack(uint32_t word, unsigned size)
{
    const uint32_t scratch = 0x500f;
    if (size == 2)
        return (word & 0xff87) == 0x4685 && register_is_among(word >> 3 & 15, scratch); /* mov */
    return ((word & 0x0ffffff0) == 0x01a0d000 && register_is_among(word & 15, scratch)) ||
           (word & 0x0e50f000) == 0x0410d000 || /* ldr */
           (word & 0x0e102000) == 0x08102000 || /* ldm */
           (word & 0xf000ff70) == 0xd000f850;   /* Thumb's ldr */
}

static inline bool riscv_switches_stack(uint32_t word, unsigned size)
{
    const uint32_t scratch = 0xf003fce0, frame = 1U << 2 | 1U << 8;
    if (size == 2)
        return (word & 0xff83) == 0x8102 && register_is_among(word >> 2 & 31, scratch); /* c.mv */
    unsigned source = word >> 15 & 31;
    return ((word & 0x7fff) == 0x3103 && !register_is_among(source, frame)) || /* ld */
           ((word & 0xfff07fff) == 0x0113 && register_is_among(source, scratch));
}

static inline bool ppc64_switches_stack(uint32_t word)
{
    unsigned source = word >> 21 & 31;
    return ((word & 0xffe00003) == 0xe8200000 && (word >> 16 & 31) != 1) ||      /* ld */
           ((word & 0xfc1f07ff) == 0x7c010378 && source != 1 && source <= 12) || /* mr */
           (word & 0xfc1f07ff) == 0x7c010278; /* xor, as in longjmp */
}

static inline bool mips_switches_stack(uint32_t word)
{
    unsigned source = word >> 21 & 31;
    return source != 29 && source != 30 &&
           ((word & 0xfc1f0000) == 0x8c1d0000 ||                 /* lw */
            ((word & 0xfc1ffffb) == 0x0000e821 && source < 16)); /* move */
}

static inline bool s390x_switches_stack(const uint8_t *bytes, unsigned size)
{
    if (size == 4)
        return bytes[0] == 0xb9 && bytes[1] == 0x04 && (bytes[3] ^ 0xf0) <= 5; /* lgr */
    if (size != 6 || bytes[5] != 0x04 || bytes[2] >> 4 == 11 || bytes[2] >> 4 == 15)
        return false;
    return (bytes[0] == 0xe3 && bytes[1] >> 4 == 15) || /* lg */
           (bytes[0] == 0xeb && (bytes[1] & 15) == 15); /* lmg */
}

static inline bool switches_stack(unsigned elf_machine, bool is_big_endian, const uint8_t *bytes,
                                  unsigned size)
{
    if (elf_machine == EM_X86_64 || elf_machine == EM_386)
        return x86_switches_stack(bytes, size, elf_machine == EM_X86_64);
    if (elf_machine == EM_S390)
        return s390x_switches_stack(bytes, size);
    uint32_t word = 0;
    for (unsigned i = 0; i < size && i < sizeof word; i++)
        word = word << 8 | bytes[is_big_endian ? i : size - 1 - i];
    switch (elf_machine) {
    case EM_AARCH64:
        return aarch64_switches_stack(word);
    case EM_ARM:
        return arm_switches_stack(word, size);
    case EM_RISCV:
        return riscv_switches_stack(word, size);
    case EM_PPC64:
        return ppc64_switches_stack(word);
    case EM_MIPS:
        return mips_switches_stack(word);
    default:
        return false;
    }
}

#endif
