/* The limits that a program sets on its own memory. The kernel's would bind the runtime too, so
 * they are kept here, and count only the program's mappings. */
#ifndef TAKT_TRACE_RUNTIME_LIMITS_H
#define TAKT_TRACE_RUNTIME_LIMITS_H

#include "trace/agent/exec.h"

void limits_prepare(void);
void limits_hand_on(struct exec_call *call);

/* Makes the call for the program, if it reads or sets such a limit. */
bool limits_call(int64_t number, const uint64_t arguments[6], int64_t *result);

/* Whether the program may map `bytes` more. What lies at `replaced`, unless that is 0, then goes.
 */
bool limits_allow(uint64_t replaced, uint64_t bytes, int protection, bool is_shared);

#endif
