/* The reasons to doubt an estimate, as sentences for its profile. */
#ifndef TAKT_RUN_SESSION_CAVEATS_H
#define TAKT_RUN_SESSION_CAVEATS_H

#include "sim/driver/aggregation.h"
#include "trace/source/source.h"

/* Each appends text, to be freed with g_free, to `warnings`. */

/* For whatever was not traced. Returns whether the trace is complete. */
bool caveats_of_trace(GPtrArray *warnings, const struct tracer_result *traced,
                      const struct process_tree *process_tree);

/* For instructions that the model knows too little about. */
void caveats_of_model(GPtrArray *warnings, const struct aggregation *aggregation,
                      const struct cpu *cpu, bool is_mca, const struct tracer_limits *limits);

void caveats_of_selection(GPtrArray *warnings, const struct code *code);

/* For each object whose counted code has symbols or debug information that cannot be read. */
void caveats_of_debug_info(GPtrArray *warnings, const struct aggregation *aggregation);

#endif
