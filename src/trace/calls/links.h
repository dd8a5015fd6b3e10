/* SPDX-License-Identifier: MIT */
/* What ties one process's trace to another's: children, and the two ends of a connection. */
#ifndef TAKT_TRACE_CALLS_LINKS_H
#define TAKT_TRACE_CALLS_LINKS_H

#include "trace/calls/call.h"

enum {
    MAX_LINKS = 2
};

/* Of a call that has returned `result`. Gives the number of CALL_LINK records that follow it. */
unsigned links_describe(const struct call *call, int64_t result,
                        struct system_call links[MAX_LINKS]);

/* Completes the record of a wait for a child. */
void links_leave_reaping(struct call *call);

#endif
