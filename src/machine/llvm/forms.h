/* LLVM's opcodes, their operands, and their machine code for operands of the caller's choice. */
#ifndef TAKT_MACHINE_LLVM_FORMS_H
#define TAKT_MACHINE_LLVM_FORMS_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct opcode_table;

enum {
    OPCODE_MAX_OPERANDS = 12
};

/* An address is several operands, each of which `is_memory`. */
struct opcode_operand {
    const char *register_class; /* "GR32"; NULL for an immediate, or a part of an address */
    bool is_memory, is_written;
    int tied_to; /* the operand that must be the same register, or -1 */
};

struct opcode_shape {
    const char *name;
    unsigned operand_count;
    struct opcode_operand operands[OPCODE_MAX_OPERANDS];
};

struct operand_value {
    const char *register_name; /* LLVM's, "" for no register, or NULL for an immediate */
    int64_t immediate;
};

struct opcode_table *opcode_table_new(const struct arch *arch, struct error *error);
void opcode_table_free(struct opcode_table *table);

unsigned opcode_table_size(const struct opcode_table *table);
const char *opcode_table_name(const struct opcode_table *table, unsigned opcode);

/* False for an opcode that has no machine code, or too many operands. */
bool opcode_table_shape(const struct opcode_table *table, unsigned opcode,
                        struct opcode_shape *shape);

/* Takes a value for each operand, which must suit it. Returns the size, or 0 if it has no room. */
size_t opcode_table_encode(const struct opcode_table *table, unsigned opcode,
                           const struct operand_value *values, uint8_t *bytes, size_t room);

#endif
