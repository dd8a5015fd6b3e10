/* The parts of a diff that a reviewer reads first: verdicts, regions, and work against alignment.
 */
#ifndef TAKT_VIEWS_RENDER_DIFF_GATE_H
#define TAKT_VIEWS_RENDER_DIFF_GATE_H

#include "views/analysis/limit.h"
#include "views/render/output.h"

/* A Markdown heading with the outcome, and a table of the limits. Nothing if there are none.
 * `names` has one for each comparison. */
void render_gate_summary(const struct output *output, const struct comparison *comparisons,
                         size_t count, const char *const *names);

/* Every region, if either side has any. `name` is the new side's. */
void render_diff_regions(const struct output *output, const struct diff *diff, const char *name);

/* How the change divides among its causes, unless nearly all of it is work. Free with g_free. */
char *describe_causes(const struct diff *diff);

const char *change_cause_phrase(enum change_cause cause);

#endif
