/* The steps that the architectures' files share. */
#ifndef TAKT_MACHINE_ISA_INTERPRET_H
#define TAKT_MACHINE_ISA_INTERPRET_H

#include "machine/isa/instruction.h"
#include "machine/isa/raw.h"

/* Takes flow, memory use and registers as LLVM states them. Explicit sources from operand
 * `first_address` on, and those that LLVM marks as memory, make up the address. */
void interpret_plainly(const struct raw_instruction *raw, unsigned first_address,
                       struct instruction *instruction);

/* A number, not 0, that is the same where the address operands are. */
uint16_t interpret_address_form(const struct raw_instruction *raw, unsigned first, unsigned count);

#endif
