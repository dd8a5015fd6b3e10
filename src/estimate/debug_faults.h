/* Symbols and debug information that exist, but cannot be read. */
#ifndef TAKT_ESTIMATE_DEBUG_FAULTS_H
#define TAKT_ESTIMATE_DEBUG_FAULTS_H

#include "collect/ledger.h"

/* Adds a warning, with the cause, for each object whose counted code has any. */
void debug_faults_warn(GPtrArray *warnings, const struct ledger *ledger);

#endif
