/* Which instructions compute a value, where they leave it, and how it reads. Each architecture has
 * a file results_NAME.c. Moves, loads, stores, compares and branches compute none. */
#ifndef TAKT_MACHINE_ISA_RESULT_H
#define TAKT_MACHINE_ISA_RESULT_H

#include "machine/isa/raw.h"

enum result_home {
    RESULT_NONE,
    RESULT_IN_REGISTERS,
    RESULT_IN_MEMORY,
    RESULT_UNREADABLE, /* it computes a value, in a register that takt cannot read */
};

enum {
    RESULT_MAX_BYTES = 64
};

struct result {
    enum result_home home;
    uint8_t registers[2]; /* the low part, then the high one or REGISTER_NONE */
    uint8_t offset;       /* in its register, in bytes */
    uint8_t bytes;        /* of both parts together */
    uint8_t lane_bytes;   /* equal to `bytes` for a scalar */
    bool is_float;
};

/* The probe leaves MARK + 0 and + 1 in the first two integer registers, MARK + 2 and + 3 in the low
 * halves of the first two vector registers, MARK + 4 and + 5 in the first two special ones if they
 * hold results, and none of them anywhere else. Of a register with 32 bits, the low ones do. */
#define RESULT_MARK 0x5a17c3e96b2d4f80
#define RESULT_MARK_LOW 0x6b2d4f80
#define RESULT_SPELL(number) #number
#define RESULT_TEXT(number) RESULT_SPELL(number)
#define RESULT_MARK_TEXT RESULT_TEXT(RESULT_MARK)
#define RESULT_MARK_LOW_TEXT RESULT_TEXT(RESULT_MARK_LOW)

/* What QEMU's GDB stub calls the registers of one kind. */
struct qemu_names {
    const char *listed[32];
    const char *prefixes[2]; /* before the number of each that is not listed; either may apply */
};

struct arch_results {
    struct result (*describe)(const struct raw_instruction *raw);
    /* Whether later QEMUs than 7.2 end a block here, although control goes on. May be NULL. */
    bool (*reads_clock)(const uint8_t *bytes, unsigned size);
    const char *unreadable; /* the kinds of instruction that are, in words */
    struct qemu_names integers, vectors;
    unsigned state_bytes;   /* of QEMU 7.2's CPU state, that hold each kind's first registers */
    bool has_zero_register; /* which the probe passes over */
    bool may_pair_floats;   /* in some modes, a double fills two registers of 32 bits */

    /* Whole programs in assembly, for QEMU's most capable CPU. A self-test should overwrite results
     * at once, since QEMU is tempted to drop those. */
    const char *probe, *self_test;
    const char *self_test_results; /* in hex, each followed by a space */
};

/* For both x86-64 and i386. */
struct result results_describe_x86(const struct raw_instruction *raw);
bool results_x86_reads_clock(const uint8_t *bytes, unsigned size);

/* The hardware's number for an operand's register; 0 too if the model does not track it. */
static inline unsigned result_index(const struct raw_operand *operand)
{
    return operand->name.count ? (operand->name.numbers[0] - REGISTER_INTEGER) % 32U : 0;
}

/* Whether the first operand is a destination, in one of these classes of LLVM's. */
static inline bool result_goes_to(const struct raw_instruction *raw, const char *classes)
{
    const struct raw_operand *target = &raw->operands[0];
    return target->is_written && target->register_class &&
           glob_matches_any(classes, target->register_class);
}

static inline struct result result_scalar(enum result_home home, unsigned number, unsigned bytes)
{
    return (struct result){.home = home,
                           .registers = {(uint8_t)number},
                           .bytes = (uint8_t)bytes,
                           .lane_bytes = (uint8_t)bytes};
}

static inline struct result result_integer(unsigned index, unsigned bytes)
{
    return result_scalar(RESULT_IN_REGISTERS, REGISTER_INTEGER + index, bytes);
}

/* In a floating-point register, where a conversion can leave an integer too. */
static inline struct result result_float(unsigned index, unsigned bytes, bool is_float)
{
    struct result result = result_scalar(RESULT_IN_REGISTERS, REGISTER_VECTOR + index, bytes);
    result.is_float = is_float;
    return result;
}

/* One wide number, from two registers that give `bytes` each. */
static inline struct result result_pair(unsigned low, unsigned high, unsigned bytes)
{
    struct result result = result_scalar(RESULT_IN_REGISTERS, low, 2 * bytes);
    result.registers[1] = (uint8_t)high;
    return result;
}

#endif
