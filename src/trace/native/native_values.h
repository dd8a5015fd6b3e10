/* What --values needs to know of the native tracer. */
#ifndef TAKT_TRACE_NATIVE_NATIVE_VALUES_H
#define TAKT_TRACE_NATIVE_NATIVE_VALUES_H

#include "trace/live/launcher.h"

/* Never fails. */
bool native_find_registers(struct locator *locator, const struct tracer_options *options,
                           struct error *error);

#endif
