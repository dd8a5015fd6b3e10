/* Something that a run finds out besides each instruction's costs, and adds to the profile. It
 * only observes: it changes neither the engine nor the source. */
#ifndef TAKT_RUN_SESSION_ANALYSIS_H
#define TAKT_RUN_SESSION_ANALYSIS_H

#include "profile/table_writer.h"
#include "run/session/cpu_estimate.h"

/* A run that is about to start. All that it points to outlives the analyses. */
struct analysis_run {
    const struct estimate_options *options;
    const struct cpu_estimate *cpu_estimates;
    size_t cpu_count;
    struct simulation *simulation; /* of the first CPU, which is all that most analyses see */
    struct joiner *values;         /* NULL unless this profile is to hold them */
};

struct analysis {
    /* Leaves `state` NULL if the options do not ask for it. Then nothing else is called. */
    bool (*start)(struct analysis_run *run, void **state, struct error *error);

    /* May be NULL. Comes once the aggregation is made, while the engine still exists. */
    void (*finish)(void *state, const struct aggregation *aggregation, GPtrArray *warnings);

    void (*write)(void *state, const struct aggregation *aggregation, struct draft *draft);
    void (*free)(void *state);
};

#define ANALYSES(X) X(calls) X(values) X(timeline) X(sampling) X(regions)

#define ANALYSIS_DECLARE(name) extern const struct analysis analysis_##name;
ANALYSES(ANALYSIS_DECLARE)

#define ANALYSIS_PLACE(name) ANALYSIS_PLACE_##name,
enum {
    ANALYSES(ANALYSIS_PLACE) ANALYSIS_COUNT
};

extern const struct analysis *const analyses[ANALYSIS_COUNT];

#endif
