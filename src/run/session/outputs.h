/* What an estimate writes, and the checks that it loses nothing by it. */
#ifndef TAKT_RUN_SESSION_OUTPUTS_H
#define TAKT_RUN_SESSION_OUTPUTS_H

#include "run/session/session.h"
#include "trace/file/writer.h"

struct output_file outputs_trace(const struct session *session);

/* Checks the profile, and the trace if one is saved, once the session has its CPUs. */
bool outputs_check(const struct session *session, const char *profile, struct error *error);

#endif
