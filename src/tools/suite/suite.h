/* A suite file, checked, and multiplied out into jobs. docs/guide/suites.md gives the format. */
#ifndef TAKT_TOOLS_SUITE_SUITE_H
#define TAKT_TOOLS_SUITE_SUITE_H

#include "base/error.h"

#include <jansson.h>

/* One command, on one input and one CPU. Its texts live as long as the suite. */
struct suite_job {
    const char *name;
    const char *input, *cpu;  /* as written; each may be NULL */
    const char *cpu_argument; /* for --cpu: `cpu`, unless the caller resolves it */
    size_t command;           /* an index into the file's "commands" */
    char key[64];             /* names its folder; follows from name, input and CPU alone */
};

struct suite {
    char *directory; /* absolute; jobs run in it */
    struct suite_job *jobs;
    size_t job_count, command_count;
    json_t *document;
};

/* An error names the file and the place in it. */
struct suite *suite_read(const char *path, struct error *error);
void suite_free(struct suite *suite);

/* The options of `takt run` that the file gives a command, for g_strfreev(). */
char **suite_options(const struct suite *suite, size_t command);

/* All that the file says of a job, as a new object: "directory", "options", "command", "files",
 * "exit_status", and where it has them, "input" and "stdin". */
json_t *suite_define(const struct suite *suite, const struct suite_job *job);

#endif
