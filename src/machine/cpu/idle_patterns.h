/* Finds corrections that can have no effect, as they name no opcode. */
#ifndef TAKT_MACHINE_CPU_IDLE_PATTERNS_H
#define TAKT_MACHINE_CPU_IDLE_PATTERNS_H

#include "machine/cpu/lineage.h"

/* A warning about such patterns in the user's own files, to be freed with g_free; or NULL. It is no
 * error, as a file may serve several releases of LLVM, which renames opcodes. */
char *idle_patterns_warning(const struct lineage *lineage);

#endif
