/* How an architecture's code reaches other code: branches, PLT stubs and the end of a signal. */
#ifndef TAKT_MACHINE_ISA_LINKAGE_H
#define TAKT_MACHINE_ISA_LINKAGE_H

#include <stddef.h>
#include <stdint.h>

struct code_start {
    unsigned size;
    uint8_t bytes[8];
};

/* Code that may be a PLT stub, up to the end of its section. */
struct stub_code {
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
    uint64_t got; /* DT_PLTGOT */
};

struct arch_linkage {
    /* Where the direct branch that ends at `end` goes. NULL leaves that to LLVM. */
    uint64_t (*branch_target)(const uint8_t *bytes, unsigned size, uint64_t end);

    /* Calls within an object may skip so many bytes of a function, as in PowerPC's ELFv2. */
    unsigned local_entry;

    /* The ways that the block which calls sigreturn or rt_sigreturn starts. */
    struct code_start signal_returns[6];

    /* Finds the GOT slot that a stub jumps through. Returns the length up to the end of the slot's
     * use, or 0 if no stub starts here. May be NULL. */
    size_t (*read_stub)(const struct stub_code *code, uint64_t *slot);
    unsigned stub_alignment;
    unsigned indirect_relocation; /* R_*_IRELATIVE */
};

extern const struct arch_linkage linkage_x86_64, linkage_aarch64;

static inline uint32_t little_endian_word(const uint8_t *bytes)
{
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline uint32_t big_endian_word(const uint8_t *bytes)
{
    return __builtin_bswap32(little_endian_word(bytes));
}

static inline uint64_t signed_field(uint32_t word, unsigned shift, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (((word >> shift) & (2 * sign - 1)) ^ sign) - sign;
}

#endif
