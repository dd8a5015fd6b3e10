/* Warns of the system calls that failed only because the program was traced. */
#ifndef TAKT_TRACE_LIVE_MISSING_CALLS_H
#define TAKT_TRACE_LIVE_MISSING_CALLS_H

#include "trace/live/tracer.h"

/* `culprit` is the subject of each sentence. */
void missing_calls_warn(struct trace_source *source, const char *culprit);

#endif
