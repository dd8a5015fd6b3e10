/* The futexes whose words hold their owner's thread ID: robust ones, and those that inherit
 * priority. The kernel would not know a fixed ID, so takt does its part, but for the priorities. */
#ifndef TAKT_TRACE_RUNTIME_OWNED_FUTEXES_H
#define TAKT_TRACE_RUNTIME_OWNED_FUTEXES_H

#include <stdbool.h>
#include <stdint.h>

/* Makes the call for the program, if IDs are fixed and it is on such a futex. */
bool owned_futexes_call(int64_t number, const uint64_t arguments[6], int64_t *result);

#endif
