/* What a program took from outside that can make its runs differ. */
#ifndef TAKT_TRACE_LIVE_LEAKS_H
#define TAKT_TRACE_LIVE_LEAKS_H

#include "trace/source/source.h"

/* For a source that has run: warns of each if it is hermetic, and else sets `unshared`. */
void leaks_review(struct trace_source *source, bool is_hermetic);

#endif
