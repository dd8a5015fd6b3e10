/* Exactly which bytes an instruction accesses, as far as its operands tell. A trace says that of
 * code that runs, so `struct instruction` is rough about it; this is for code that does not. */
#ifndef TAKT_MACHINE_ISA_FOOTPRINT_H
#define TAKT_MACHINE_ISA_FOOTPRINT_H

#include "machine/isa/arch.h"

struct byte_span {
    struct sum start;
    unsigned bytes;
};

/* All sums are of the registers as they were before the instruction. */
struct footprint {
    struct byte_span load, store; /* each holds only if the instruction makes that access */
    bool computes_sum;            /* its first result is `result` */
    struct sum result;
    uint8_t stepped; /* the address register that it moves to `step`, if any */
    struct sum step;
};

/* `stated_bytes` is the width that LLVM gives the access, or 0. */
struct footprint footprint_of(const struct arch *arch, const struct raw_instruction *raw,
                              const struct instruction *instruction, unsigned stated_bytes);

/* The registers that point into a stack frame, whose place in a cache line is anyone's guess. */
struct register_set footprint_frame_registers(const struct arch *arch);

/* For the files of the architectures. Each corrects a footprint that was made from `instruction`.
 */
typedef void footprint_fixer(const struct raw_instruction *raw,
                             const struct instruction *instruction, struct footprint *footprint);
footprint_fixer footprint_fix_aarch64, footprint_fix_arm;

#endif
