/* Gives each parameter its value. From the weakest: the defaults, what LLVM knows, the inherited
 * descriptions, the CPU's own, and the user's changes. */
#ifndef TAKT_CPU_LAYERS_H
#define TAKT_CPU_LAYERS_H

#include "cpu/changes.h"
#include "cpu/cpu.h"
#include "cpu/lineage.h"

/* Sets the `parameters` and `sources` of `cpu`. */
bool layers_resolve(const struct lineage *lineage, const struct changes *changes, struct cpu *cpu,
                    struct error *error);

#endif
