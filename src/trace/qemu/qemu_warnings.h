/* Where a run under QEMU was not what the program or the user asked for. Each adds to the warnings
 * of a source that has run. */
#ifndef TAKT_TRACE_QEMU_QEMU_WARNINGS_H
#define TAKT_TRACE_QEMU_QEMU_WARNINGS_H

#include "trace/live/tracer.h"

/* Also sets the limits. For a replay too: it does nothing if the tracer was another. */
void qemu_review_release(struct trace_source *source);

void qemu_review_run(struct trace_source *source, const struct tracer_options *options);

#endif
