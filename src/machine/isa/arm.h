/* The parts of 32-bit Arm that have files of their own. */
#ifndef TAKT_MACHINE_ISA_ARM_H
#define TAKT_MACHINE_ISA_ARM_H

#include "machine/isa/arch.h"

/* MODE_USUAL for A32, and MODE_SECOND for Thumb. */
unsigned arm_mode_of(const struct code_run *run);

extern const struct arch_linkage linkage_arm;
extern const struct arch_harness harness_of_arm;

#endif
