/* Runs a few lines of assembly under QEMU, for their results. */
#ifndef TAKT_TRACE_QEMU_TRIAL_H
#define TAKT_TRACE_QEMU_TRIAL_H

#include "trace/qemu/tracer.h"

#include <glib.h>

/* Uses the QEMU and the architecture of `like`. Returns a GByteArray for each result, in order,
 * and sets that QEMU's release. */
GPtrArray *trial_run(const struct tracer_options *like, const char *assembly,
                     struct result_locator locator, int *qemu_release, struct error *error);

#endif
