/* Computes a memory operand's address, and copies an instruction so that it uses that. */
#ifndef TAKT_TRACE_TRANSLATOR_OPERAND_H
#define TAKT_TRACE_TRANSLATOR_OPERAND_H

#include "trace/translator/step.h"

/* The register that is the whole address, or NO_GPR. */
unsigned operand_sole_register(const struct step *step, const ZydisDecodedOperand *operand);

/* Leaves the address in `gpr`, which the step does not use. That of a gather lacks its indices. */
void operand_compute(struct emitter *out, unsigned gpr, const struct step *step,
                     const ZydisDecodedOperand *operand);

/* A bit for each register that can stand in for the step's explicit operand, and the step with one
 * that does. */
unsigned operand_stand_ins(const struct step *step);
void operand_copy_step(struct emitter *out, const struct step *step, unsigned gpr);

#endif
