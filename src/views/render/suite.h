/* Prints a suite's results as one table. */
#ifndef TAKT_VIEWS_RENDER_SUITE_H
#define TAKT_VIEWS_RENDER_SUITE_H

#include "tools/suite/results.h"
#include "views/render/output.h"

/* `ran` counts the jobs that were not kept from an earlier run. */
void render_suite(const struct output *output, const struct suite_results *results, size_t ran);

/* The answer in one sentence, for g_free(). */
char *describe_suite(const struct suite_results *results);

/* A word or two: "ok", "failed", "not run", "exceeded" or "unjudged". */
const char *suite_row_status(const struct suite_row *row);

/* A sentence for the job's failure, or for each limit that it does not keep; for g_strfreev(). */
char **suite_row_problems(const struct suite_results *results, const struct suite_row *row);

#endif
