/* Tells a change in the work done from one in alignment. docs/guide/gating.md gives the rules. A
 * cause explains a change, and never excuses it from a limit. */
#ifndef TAKT_VIEWS_ANALYSIS_DIFF_CAUSES_H
#define TAKT_VIEWS_ANALYSIS_DIFF_CAUSES_H

#include "views/analysis/diff.h"

/* Sets the cause of each of `matches`, which are the diff's functions, and the diff's sums. */
bool diff_find_causes(struct diff *diff, GArray *matches,
                      struct profile *const profiles[SIDE_COUNT], struct error *error);

/* As in JSON; NULL for CHANGED_BY_NOTHING. */
const char *change_cause_name(enum change_cause cause);

#endif
