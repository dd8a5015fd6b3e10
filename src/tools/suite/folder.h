/* A job's folder, DIR/jobs/KEY: all that passes between takt and the machine that runs the job.
 *
 * The order holds the job's "definition", and an id of the suite's "run". The result holds both,
 * "failure" (null, or a sentence), a "basis" (basis.h), and if the job's inputs are not known, the
 * reason as "never_reused". It is written last, so a job without one is unfinished. One of version
 * 1 has no basis. */
#ifndef TAKT_TOOLS_SUITE_FOLDER_H
#define TAKT_TOOLS_SUITE_FOLDER_H

#include "base/error.h"

#include <glib.h>
#include <jansson.h>

#define JOBS_FOLDER "jobs"
#define JOB_ORDER "order.json"
#define JOB_RESULT "result.json"
#define JOB_EARLIER "earlier.json" /* a result that the worker is to check again */
#define JOB_PROFILE "takt.profile"
#define JOB_STDOUT "stdout"
#define JOB_STDERR "stderr"

enum {
    FOLDER_VERSION = 2
};

/* NULL if the file is missing, damaged or of a later version. */
json_t *folder_read(const char *folder, const char *name);
bool folder_write(const char *folder, const char *name, json_t *document, struct error *error);
void folder_remove(const char *folder, const char *name);
void folder_rename(const char *folder, const char *from, const char *to);

/* Returns a descriptor that holds the folder's lock until it is closed, or -1. */
int folder_lock(const char *folder, bool waits, struct error *error);

/* Whether a result, which may be NULL, tells of success. */
bool result_is_success(const json_t *result);

#endif
