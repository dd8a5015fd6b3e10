/* The extensions that one CPU has, as LLVM knows them, with those that its buyers may add. */
#ifndef TAKT_MACHINE_LLVM_INSTRUCTION_SET_H
#define TAKT_MACHINE_LLVM_INSTRUCTION_SET_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct instruction_set;

struct instruction_set *instruction_set_new(const struct arch *arch, const char *llvm_cpu,
                                            struct error *error);
void instruction_set_free(struct instruction_set *set);

/* `feature` is as in -mattr. False if this LLVM has no such name. */
bool instruction_set_has(const struct instruction_set *set, const char *feature);

/* Whether a disassembler that knows only these extensions takes the bytes for an instruction. See
 * machine/isa/extensions.h for the architectures on which that proves nothing. */
bool instruction_set_decodes(const struct instruction_set *set, unsigned mode, const uint8_t *bytes,
                             size_t size);

#endif
