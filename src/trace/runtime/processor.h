/* The processor that the program sees. */
#ifndef TAKT_TRACE_RUNTIME_PROCESSOR_H
#define TAKT_TRACE_RUNTIME_PROCESSOR_H

#include "trace/translator/translator.h"

uint64_t processor_xcr0(void);
unsigned processor_xsave_bytes(void);

/* AT_HWCAP and AT_HWCAP2. */
uint64_t processor_hwcap(void);
uint64_t processor_hwcap2(void);

/* Does the instruction of a stop from STOP_CPUID to STOP_RANDOM. Returns false if it faults, as
 * xgetbv does for a register that is not there. */
bool processor_answer(struct guest_state *state, const struct stop *stop);

#endif
