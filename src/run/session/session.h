/* The steps of an estimate, for a caller that feeds its source between them. */
#ifndef TAKT_RUN_SESSION_SESSION_H
#define TAKT_RUN_SESSION_SESSION_H

#include "machine/cpu/list.h"
#include "run/session/analysis.h"

/* The CPUs with one set of changes, which share a profile. */
struct variant {
    char *changes;
    GPtrArray *cpus;
    struct cpu_estimate cpu_estimates[MAX_CPUS];
    void *analyses[ANALYSIS_COUNT];
};

struct session {
    struct trace_source *source;
    const struct estimate_options *options;
    char **cpu_names;           /* as they were given */
    struct selection selection; /* with names that it owns */
    struct variant *variants;   /* the first is without a what-if */
    size_t variant_count;
    struct fan_out *fan_out;
    struct trace_request request;
};

/* Checks the options and loads the CPUs. Clear the session even if this fails. */
bool session_init(struct session *session, struct trace_source *source,
                  const struct estimate_options *options, struct error *error);

/* Makes the simulations, prepares the source, and starts the analyses. */
bool session_start(struct session *session, struct error *error);

bool session_run(struct session *session, struct error *error);
bool session_save(const struct session *session, struct variant *variant, const char *path,
                  struct error *error);

/* May come after any step. It leaves the source alone. */
void session_clear(struct session *session);

/* It stands for all in what they count alike. */
static inline struct simulation *session_first_simulation(const struct session *session)
{
    return session->variants->cpu_estimates->simulation;
}

#endif
