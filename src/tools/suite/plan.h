/* Finds the jobs that have yet to run, and writes their orders. */
#ifndef TAKT_TOOLS_SUITE_PLAN_H
#define TAKT_TOOLS_SUITE_PLAN_H

#include "tools/suite/suite.h"

#include <glib.h>

struct suite_plan {
    char *directory;    /* absolute */
    GPtrArray *pending; /* the folders of the jobs to run */
    char *run;          /* an id, which tells new results from earlier ones */
    char *key;          /* of seal.h */
    int lock;
};

/* Creates `directory`, and keeps other suites out of it until the plan is freed. A job is left out
 * if it succeeded before, with the same definition, inputs and variables. */
struct suite_plan *suite_plan_new(const struct suite *suite, const char *directory,
                                  struct error *error);
void suite_plan_free(struct suite_plan *plan);

#endif
