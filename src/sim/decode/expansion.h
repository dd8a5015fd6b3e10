/* One instruction's micro-ops: its load, its computation, its store. */
#ifndef TAKT_SIM_DECODE_EXPANSION_H
#define TAKT_SIM_DECODE_EXPANSION_H

#include "sim/decode/timing.h"
#include "sim/model/plan.h"

enum {
    MAX_UOPS_PER_INSTRUCTION = 48
};

/* Whether its load leaves the decoders fused with its computation, and is renamed apart. */
static inline bool expansion_splits(const struct cpu_parameters *cpu,
                                    const struct instruction *instruction)
{
    return cpu->splits_memory_operations && instruction->is_indexed &&
           instruction->splits_if_indexed;
}

/* Each writes at `uops`, and returns how many it wrote. */
unsigned expand_instruction(const struct timing_tables *tables,
                            const struct instruction *instruction, const struct timing *timing,
                            struct uop *uops);

/* For each line or element of a repeated string instruction. */
unsigned expand_string_step(const struct timing_tables *tables,
                            const struct instruction *instruction, struct uop *uops);

#endif
