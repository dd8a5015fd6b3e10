/* Something that a run finds out besides each instruction's costs, and adds to the profile. */
#ifndef TAKT_RUN_SESSION_ANALYSIS_H
#define TAKT_RUN_SESSION_ANALYSIS_H

#include "profile/table_writer.h"
#include "run/session/estimate.h"
#include "sim/driver/aggregation.h"
#include "trace/qemu/tracer.h"

/* A run that is about to start. Of several CPUs, a study sees the first; that of
 * sampling is also started for the others.
 * All that it points to outlives the studies. */
struct analysis_run {
    const struct estimate_options *options;
    const struct cpu *cpu;
    struct simulation *simulation;
    struct tracer_options tracing;
    struct trace_sink sink; /* a study may put itself in front */
};

struct analysis {
    /* Leaves `state` NULL if the options do not ask for it. Then nothing else is called. */
    bool (*start)(struct analysis_run *run, void **state, struct error *error);

    /* May be NULL. Comes once the ledger is made, while the engine still exists. */
    void (*finish)(void *state, const struct aggregation *aggregation, GPtrArray *warnings);

    void (*write)(void *state, const struct aggregation *aggregation, struct draft *draft);
    void (*free)(void *state);
};

#define ANALYSES(X) X(calls) X(inlines) X(values) X(timeline) X(sampling) X(regions) X(hermetic)

#define ANALYSIS_DECLARE(name) extern const struct analysis analysis_##name;
ANALYSES(ANALYSIS_DECLARE)

#define ANALYSIS_PLACE(name) ANALYSIS_PLACE_##name,
enum {
    ANALYSES(ANALYSIS_PLACE) ANALYSIS_COUNT
};

extern const struct analysis *const analyses[ANALYSIS_COUNT];

/* Adds a warning for each bit of `leaks`. */
void analysis_hermetic_warn(GPtrArray *warnings, uint32_t leaks);

/* The first of `leaks` that a shared origin does not make equal, to follow "the program"; or NULL.
 */
const char *analysis_hermetic_unshared(uint32_t leaks);

#endif
