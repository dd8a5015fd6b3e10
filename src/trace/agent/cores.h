/* SPDX-License-Identifier: MIT */
/* Shows the program settings.cores cores, if that is set. Its threads may choose among them, which
 * binds the tracer to none. */
#ifndef TAKT_TRACE_AGENT_CORES_H
#define TAKT_TRACE_AGENT_CORES_H

#include <stdbool.h>
#include <stdint.h>

/* Answers the host's sched_getaffinity, sched_setaffinity and getcpu. */
bool cores_call(int64_t number, const uint64_t arguments[6], int64_t *result);

/* That on which the calling thread seems to run. */
unsigned cores_current(void);

#endif
