/* The system calls that act on a thread's registers, its signals or its life. */
#ifndef TAKT_TRACE_RUNTIME_CONTEXT_CALLS_H
#define TAKT_TRACE_RUNTIME_CONTEXT_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* Makes the call for the calling thread, if it is one of those. */
bool context_call(int64_t number, const uint64_t arguments[6], int64_t *result);

#endif
