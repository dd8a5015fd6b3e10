/* Finds the CPUs on which QEMU runs an instruction, by trying it there. No table could tell: it
 * depends on QEMU's release, and on what takt hides. */
#ifndef TAKT_TRACE_QEMU_ILLEGAL_TRIAL_H
#define TAKT_TRACE_QEMU_ILLEGAL_TRIAL_H

#include "sim/decode/decoded.h"
#include "trace/live/tracer.h"

/* A clause to follow the instruction at which `run` stopped, for g_free. NULL if it cannot be
 * tried, or is not illegal by itself. */
char *illegal_advise(const struct tracer_options *run, const struct encoding *instruction);

#endif
