/* The extensions that an instruction belongs to, where LLVM's disassembler does not ask for them:
 * it decodes every x86 and PowerPC instruction for every CPU. */
#ifndef TAKT_MACHINE_ISA_EXTENSIONS_H
#define TAKT_MACHINE_ISA_EXTENSIONS_H

#include "machine/isa/arch.h"

/* Extensions have the names of LLVM's features. */
struct extension_test {
    bool (*has)(const void *context, const char *feature);
    const void *context;
};

/* The first that the instruction needs and that fails the test; NULL if there is none. */
const char *extension_missing(const struct arch *arch, const struct raw_instruction *raw,
                              struct extension_test test);

const char *extension_missing_x86(const struct raw_instruction *raw, struct extension_test test);

#endif
