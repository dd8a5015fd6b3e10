/* A diff's totals and causes, side by side, for people. */
#ifndef TAKT_VIEWS_RENDER_DIFF_TOTALS_H
#define TAKT_VIEWS_RENDER_DIFF_TOTALS_H

#include "views/analysis/limit.h"
#include "views/render/output.h"

/* `names` title the columns: the base's, then one for each comparison. */
void render_diff_totals(const struct output *output, const struct comparison *comparisons,
                        size_t count, const char *const *names);

#endif
