/* Something that a run finds out besides each instruction's costs, and adds to the profile. */
#ifndef TAKT_ESTIMATE_STUDY_H
#define TAKT_ESTIMATE_STUDY_H

#include "collect/ledger.h"
#include "estimate/estimate.h"
#include "profile/table_writer.h"
#include "record/tracer.h"

/* A run that is about to start. Of several CPUs, a study sees the first; that of
 * sampling is also started for the others.
 * All that it points to outlives the studies. */
struct study_run {
    const struct estimate_options *options;
    const struct cpu *cpu;
    struct collector *collector;
    struct tracer_options tracing;
    struct trace_sink sink; /* a study may put itself in front */
};

struct study {
    /* Leaves `state` NULL if the options do not ask for it. Then nothing else is called. */
    bool (*start)(struct study_run *run, void **state, struct error *error);

    /* May be NULL. Comes once the ledger is made, while the engine still exists. */
    void (*finish)(void *state, const struct ledger *ledger, GPtrArray *warnings);

    void (*write)(void *state, const struct ledger *ledger, struct draft *draft);
    void (*free)(void *state);
};

#define STUDIES(X) X(calls) X(inlines) X(values) X(timeline) X(sampling) X(regions) X(hermetic)

#define STUDY_DECLARE(name) extern const struct study study_##name;
STUDIES(STUDY_DECLARE)

#define STUDY_PLACE(name) STUDY_PLACE_##name,
enum {
    STUDIES(STUDY_PLACE) STUDY_COUNT
};

extern const struct study *const studies[STUDY_COUNT];

/* Adds a warning for each bit of `leaks`. */
void study_hermetic_warn(GPtrArray *warnings, uint32_t leaks);

/* The first of `leaks` that a shared origin does not make equal, to follow "the program"; or NULL.
 */
const char *study_hermetic_unshared(uint32_t leaks);

#endif
