/* The steps that every estimate shares, whether its trace comes from QEMU, a file or a caller. */
#ifndef TAKT_RUN_SESSION_JOB_H
#define TAKT_RUN_SESSION_JOB_H

#include "machine/cpu/guest.h"
#include "machine/cpu/list.h"
#include "run/session/analysis.h"
#include "run/session/cpu_estimate.h"
#include "trace/qemu/script.h"

struct job {
    const struct estimate_options *options;
    char *const *command;
    struct launch launch; /* the command, with a script's interpreter before it */
    struct process_tree *process_tree;
    struct program *program;
    char **cpu_names; /* as they were given */
    GPtrArray *cpus;
    struct guest guest; /* what the program was shown; its features are NULL if unknown */
    char sysroot[PATH_MAX];
    struct selection selection; /* with names that it owns */
    struct cpu_estimate cpu_estimates[MAX_CPUS];
    struct fan_out *fan_out;
    struct tracer_result traced;
    GPtrArray *source_warnings;      /* about where the trace came from; may be NULL */
    char *const *hermetic_variables; /* of a replayed run that was hermetic; else NULL */
    void *analyses[MAX_CPUS][ANALYSIS_COUNT];
};

/* These come in this order. Set the options and the command before the first, the program before
 * the second, the sysroot before the third, and the family before the fourth. */
bool job_check_engine(const struct job *job, struct error *error);
bool job_load_cpus(struct job *job, struct error *error);
bool job_select(struct job *job, struct error *error);

/* Fills in `run`, whose sink then takes the trace. */
bool job_start(struct job *job, struct analysis_run *run, struct error *error);

/* Comes once every thread has ended, and `traced` is set. */
bool job_save(struct job *job, const char *path, struct error *error);

/* May come after any step. */
void job_clear(struct job *job);

static inline const char *job_sysroot(const struct job *job)
{
    return job->sysroot[0] ? job->sysroot : NULL;
}

#endif
