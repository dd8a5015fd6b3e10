/* The system calls that change the signal mask for as long as they wait. */
#ifndef TAKT_TRACE_RUNTIME_WAIT_MASKS_H
#define TAKT_TRACE_RUNTIME_WAIT_MASKS_H

#include <stdbool.h>
#include <stdint.h>

/* Returns false if the call gives none. */
bool wait_mask_of(int64_t number, const uint64_t arguments[6], uint64_t *mask);

#endif
