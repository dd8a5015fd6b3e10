/* SPDX-License-Identifier: MIT */
/* takt's own end of trace/format/watch.h, when it runs a job of a suite. */
#ifndef TAKT_TRACE_FORMAT_WATCHED_H
#define TAKT_TRACE_FORMAT_WATCHED_H

#include "trace/format/watch.h"

/* Attaches the segment that the environment names, if any, and hides that from the program. */
void watched_connect(void);

/* -1 outside a suite. */
int watched_segment(void);

/* Call it before using a path that bears on the estimate. Does nothing outside a suite. */
void watched_note(enum watch_event event, const char *path);

#endif
