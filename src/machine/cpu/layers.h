/* Gives each parameter its value. From the weakest: the defaults, what LLVM knows, the inherited
 * descriptions, the CPU's own, and the user's changes. */
#ifndef TAKT_MACHINE_CPU_LAYERS_H
#define TAKT_MACHINE_CPU_LAYERS_H

#include "machine/cpu/changes.h"
#include "machine/cpu/cpu.h"
#include "machine/cpu/lineage.h"

/* Sets the `parameters` and `sources` of `cpu`. */
bool layers_resolve(const struct lineage *lineage, const struct changes *changes, struct cpu *cpu,
                    struct error *error);

#endif
