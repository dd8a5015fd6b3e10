/* Computes a memory operand's address, and copies an instruction so that it uses that. */
#ifndef TAKT_TRACE_TRANSLATOR_OPERAND_H
#define TAKT_TRACE_TRANSLATOR_OPERAND_H

#include "trace/translator/step.h"

/* Leaves the address in `gpr`, which the step does not use. That of a gather lacks its indices. */
void operand_compute(struct emitter *out, unsigned gpr, const struct step *step,
                     const ZydisDecodedOperand *operand);

/* Adds a constant too, if that is no more work. Returns whether it did anything. */
bool operand_compute_plus(struct emitter *out, unsigned gpr, const struct step *step,
                          const ZydisDecodedOperand *operand, uint64_t addend);

/* A bit for each register that can stand in for the step's explicit operand, and the step with one
 * that does. */
unsigned operand_stand_ins(const struct step *step);
void operand_copy_step(struct emitter *out, const struct step *step, unsigned gpr);

#endif
