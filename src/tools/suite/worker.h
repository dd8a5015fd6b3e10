/* Runs one job, on whichever machine a backend chose. */
#ifndef TAKT_TOOLS_SUITE_WORKER_H
#define TAKT_TOOLS_SUITE_WORKER_H

#include "base/error.h"

/* Carries out the order in `folder` with the program `takt`, unless its result holds; both paths
 * are absolute. A job's own failure goes in its result, and is none of this function's. Changes the
 * process's directory. */
bool suite_work(const char *takt, const char *folder, struct error *error);

/* The same for the ticket (variables.h) on stdin, whose variables this process adopts. */
bool suite_work_remotely(const char *takt, struct error *error);

#endif
