/* Finds where this QEMU keeps a guest's registers, for --values. */
#ifndef TAKT_TRACE_QEMU_REGISTER_PROBE_H
#define TAKT_TRACE_QEMU_REGISTER_PROBE_H

#include "trace/live/tracer.h"
#include "trace/values/locator.h"

/* Finds the registers with one small program, under the QEMU that `tracing` names, and checks the
 * results of another. Fails unless they are right. */
bool register_probe_run(struct locator *locator, const struct tracer_options *tracing,
                        struct error *error);

#endif
