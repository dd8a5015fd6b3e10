/* What an estimate writes, and the checks that it loses nothing by it. */
#ifndef TAKT_RUN_SESSION_OUTPUTS_H
#define TAKT_RUN_SESSION_OUTPUTS_H

#include "base/output_file.h"
#include "run/session/job.h"

struct output_file outputs_trace(const struct job *job);

/* Checks the profile, and the trace if one is saved, once the job has its CPUs. */
bool outputs_check(const struct job *job, const char *profile, struct error *error);

#endif
