/* The reasons to doubt an estimate, as sentences for its profile. */
#ifndef TAKT_ESTIMATE_CAVEATS_H
#define TAKT_ESTIMATE_CAVEATS_H

#include "collect/ledger.h"
#include "record/tracer.h"

/* Each appends text, to be freed with g_free, to `warnings`. */

/* For whatever was not traced. Returns whether the trace is complete. */
bool caveats_of_trace(GPtrArray *warnings, const struct tracer_result *traced,
                      const struct family *family);

/* For instructions that the model knows too little about. */
void caveats_of_model(GPtrArray *warnings, const struct ledger *ledger, const struct cpu *cpu,
                      const char *qemu_version);

void caveats_of_mca(GPtrArray *warnings, const struct ledger *ledger, const struct cpu *cpu);

void caveats_of_selection(GPtrArray *warnings, const struct code *code);

#endif
