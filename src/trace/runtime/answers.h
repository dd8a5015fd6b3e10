/* The system calls that takt answers in the kernel's place: for fixed clocks, and for a hermetic
 * run's machine. */
#ifndef TAKT_TRACE_RUNTIME_ANSWERS_H
#define TAKT_TRACE_RUNTIME_ANSWERS_H

#include <stdbool.h>
#include <stdint.h>

/* False if the call is not one of those. */
bool answers_call(int64_t number, const uint64_t arguments[6], int64_t *result);

#endif
