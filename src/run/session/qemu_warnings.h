/* Where a run under QEMU was not what the program or the user asked for. */
#ifndef TAKT_RUN_SESSION_QEMU_WARNINGS_H
#define TAKT_RUN_SESSION_QEMU_WARNINGS_H

#include "trace/qemu/tracer.h"

/* Returns the warnings about a run that has ended, in an array that owns them. */
GPtrArray *qemu_warnings(const struct tracer_options *options, const struct tracer_result *result);

#endif
