/* What the exports for other viewers are written from. docs/guide/export.md describes them. */
#ifndef TAKT_VIEWS_EXPORT_SOURCE_H
#define TAKT_VIEWS_EXPORT_SOURCE_H

#include "profile/call_tree.h"

#include <stdio.h>

/* Stands in a stack for the callers of a node that is cut. */
#define CUT_FRAME "[callers left out]"

struct export_source {
    struct profile *profile;
    const struct profile_run *run;
    const struct profile_cpu *cpu;
    enum metric lead; /* cycles, or else instructions */
    struct profile_rows *functions;
    struct call_tree *tree;
    GPtrArray *notes;    /* printable lines: what ran, and what the figures cover */
    GPtrArray *warnings; /* printable lines: what is missing from them */
};

/* Free it before closing the profile. */
struct export_source *export_source_new(struct profile *profile, struct error *error);
void export_source_free(struct export_source *source);

void export_warn(struct export_source *source, const char *format, ...) PRINTF_LIKE(2);

/* For the formats that hold whole stacks. */
void export_warn_if_capped(struct export_source *source);

static inline uint64_t export_lead(const struct export_source *source, struct call_cost cost)
{
    return source->lead == METRIC_CYCLES ? cost.cycles : cost.instructions;
}

/* Each writes one format, and may add warnings. The caller checks `out` for errors. */
bool export_callgrind(FILE *out, struct export_source *source, struct error *error);
bool export_pprof(FILE *out, struct export_source *source, struct error *error);
bool export_folded(FILE *out, struct export_source *source, struct error *error);
bool export_trace(FILE *out, struct export_source *source, struct error *error);

#endif
