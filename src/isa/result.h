/* Which instructions compute a value, where they leave it, and how it reads. Each architecture has
 * a file results_NAME.c. Moves, loads, stores, compares and branches compute none. */
#ifndef TAKT_ISA_RESULT_H
#define TAKT_ISA_RESULT_H

#include "isa/raw.h"

enum result_home {
    RESULT_NONE,
    RESULT_IN_REGISTERS,
    RESULT_IN_MEMORY,
    RESULT_UNREADABLE, /* it computes a value, in a register that takt cannot read */
};

enum {
    RESULT_MAX_BYTES = 32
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
 * halves of the first two vector registers, and none of them anywhere else. */
#define RESULT_MARK 0x5a17c3e96b2d4f80
#define RESULT_SPELL(number) #number
#define RESULT_TEXT(number) RESULT_SPELL(number)

struct arch_results {
    struct result (*describe)(const struct raw_instruction *raw);
    const char *unreadable; /* the kinds of instruction that are, in words */

    /* Whole programs in assembly, for QEMU's most capable CPU. */
    const char *probe, *self_test;
    const char *self_test_results; /* in hex, each followed by a space */
};

static inline struct result result_scalar(enum result_home home, unsigned number, unsigned bytes)
{
    return (struct result){.home = home,
                           .registers = {(uint8_t)number},
                           .bytes = (uint8_t)bytes,
                           .lane_bytes = (uint8_t)bytes};
}

#endif
