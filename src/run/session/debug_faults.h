/* Symbols and debug information that exist, but cannot be read. */
#ifndef TAKT_RUN_SESSION_DEBUG_FAULTS_H
#define TAKT_RUN_SESSION_DEBUG_FAULTS_H

#include "sim/driver/aggregation.h"

/* Adds a warning, with the cause, for each object whose counted code has any. */
void debug_faults_warn(GPtrArray *warnings, const struct aggregation *aggregation);

#endif
