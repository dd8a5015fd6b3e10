/* Every architecture's registers, in one numbering. A number stands for a whole physical register:
 * al and rax share one. */
#ifndef TAKT_MACHINE_ISA_REGISTERS_H
#define TAKT_MACHINE_ISA_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    REGISTER_NONE,    /* never written, so always ready */
    REGISTER_DISCARD, /* never read */
    /* These pass values between the micro-ops of one instruction. */
    REGISTER_LOADED,
    REGISTER_GATHERED,
    REGISTER_LATE,
    REGISTER_RESULT,
    REGISTER_MICROCODE, /* keeps string instructions in order */
    REGISTER_FLAGS,
    REGISTER_PARTIAL_FLAGS, /* written by instructions that leave the carry alone */
    REGISTER_INTEGER,
    REGISTER_VECTOR = REGISTER_INTEGER + 32,
    REGISTER_SPECIAL = REGISTER_VECTOR + 32, /* masks, predicates, x87 */
    REGISTER_COUNT = REGISTER_SPECIAL + 42,
};

/* What one of LLVM's register names stands for: nothing that the model tracks, or up to four. */
struct register_name {
    uint8_t count;
    uint8_t numbers[4];
    uint8_t bytes; /* of each */
    bool is_program_counter, is_high_byte;
};

enum {
    REGISTER_SET_SIZE = 8
};

struct register_set {
    uint8_t count;
    uint8_t numbers[REGISTER_SET_SIZE];
};

static inline bool register_is_integer(unsigned number)
{
    return number >= REGISTER_INTEGER && number < REGISTER_VECTOR;
}

static inline bool register_is_vector(unsigned number)
{
    return number >= REGISTER_VECTOR && number < REGISTER_SPECIAL;
}

bool register_set_has(const struct register_set *set, unsigned number);

/* A full set ignores more: only state-saving instructions have that many operands. */
void register_set_add(struct register_set *set, unsigned number);
void register_set_add_name(struct register_set *set, const struct register_name *name);
void register_set_remove(struct register_set *set, unsigned number);

#endif
