/* Assembly to machine code, in process. On x86 it may be AT&T's or Intel's; statements end at a
 * newline or a semicolon. One assembler serves any number of texts, which share no labels. */
#ifndef TAKT_MACHINE_LLVM_ASSEMBLER_H
#define TAKT_MACHINE_LLVM_ASSEMBLER_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct assembler;

/* A field of the code that names a symbol. No two symbols' made-up addresses are near each other.
 */
struct relocation {
    size_t offset;
    uint64_t target; /* with the addend, unless the field holds that */
};

/* Its bytes live until the assembler's next text. */
struct assembly {
    const uint8_t *bytes; /* of all executable sections, end to end */
    size_t size;
    unsigned mode;
    const struct relocation *relocations; /* by offset; they name what is not in `bytes` */
    size_t relocation_count;
    /* After a failure, where the fault is. Both count from 1, and are 0 if it has no place. */
    unsigned error_line, error_column;
};

struct assembler *assembler_new(const struct arch *arch, struct error *error);
void assembler_free(struct assembler *assembler);

bool assembler_assemble(struct assembler *assembler, const char *text, struct assembly *assembly,
                        struct error *error);

/* Where a label of the last text is in its bytes. False if its code has no such label; those that
 * start with .L or a digit are not kept. */
bool assembler_label(const struct assembler *assembler, const char *name, size_t *offset);

#endif
