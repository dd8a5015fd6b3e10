/* Machine code to text. */
#ifndef TAKT_MACHINE_LLVM_DISASSEMBLER_H
#define TAKT_MACHINE_LLVM_DISASSEMBLER_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct disassembler;

struct disassembler *disassembler_new(const struct arch *arch, struct error *error);
void disassembler_free(struct disassembler *disassembler);

/* The one instruction in `bytes`, prefixes included, with branch targets as addresses; a `.byte`
 * directive if LLVM does not know it. The text lives until the next call. */
const char *disassembler_text(struct disassembler *disassembler, const uint8_t *bytes, size_t size,
                              uint64_t address);

/* The same, where the mode is known and need not be guessed. */
const char *disassembler_text_in(struct disassembler *disassembler, unsigned mode,
                                 const uint8_t *bytes, size_t size, uint64_t address);

#endif
