/* Applies a CPU description's `instructions` to what LLVM says. */
#ifndef TAKT_SIM_DECODE_CORRECT_H
#define TAKT_SIM_DECODE_CORRECT_H

#include "sim/decode/timing.h"

/* Finds the errors in them, so that the next function has none. */
bool correct_check(const struct timing_tables *tables, struct error *error);

/* `name` is an opcode, with its variant if it has one. */
void correct_timing(const struct timing_tables *tables, const char *name, struct timing *timing);

#endif
