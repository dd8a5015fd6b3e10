/* Some cores pass a vector result on at once only within a region of like instructions. */
#ifndef TAKT_SIM_DECODE_FORWARDING_H
#define TAKT_SIM_DECODE_FORWARDING_H

#include "sim/decode/decoded.h"

/* The cycles that the result of instruction `index` loses on the way to its first reader. The
 * search goes round from the block's end to its start, as a loop would. */
int forwarding_cycles(const struct cpu_parameters *cpu, const struct decoded *const *instructions,
                      unsigned count, unsigned index);

#endif
