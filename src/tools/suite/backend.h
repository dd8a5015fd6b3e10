/* Has a plan's jobs run: here, through GNU parallel and SSH, or as a Slurm job array.
 *
 * Each backend only starts `takt suite --run-job`. Commands travel in the folders, and so never
 * pass through a shell. Variables travel in tickets (variables.h), on no command line or disk. */
#ifndef TAKT_TOOLS_SUITE_BACKEND_H
#define TAKT_TOOLS_SUITE_BACKEND_H

#include "tools/suite/plan.h"

#define RUN_JOB_OPTION "run-job"
#define RUN_JOB_TICKET "-" /* in place of a folder */

enum backend_kind {
    BACKEND_LOCAL,
    BACKEND_SSH,
    BACKEND_SLURM,
};

struct backend {
    enum backend_kind kind;
    const char *takt;    /* absolute */
    unsigned jobs;       /* at once; 0 leaves that to the backend */
    unsigned array_size; /* the most tasks in a Slurm array; 0 for Slurm's default */
    const char *hosts;   /* as for parallel's --sshlogin */
    GPtrArray *options;  /* more words for parallel or sbatch */
    /* May be NULL. Only the local backend calls it. */
    void (*progress)(size_t finished, size_t count);
};

/* Returns when no job is running. Even after a failure, some may have results. */
bool backend_run(const struct backend *backend, const struct suite_plan *plan, struct error *error);

#endif
