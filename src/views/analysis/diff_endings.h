/* Whether the processes of two runs ended alike. docs/guide/gating.md gives the rules. */
#ifndef TAKT_VIEWS_ANALYSIS_DIFF_ENDINGS_H
#define TAKT_VIEWS_ANALYSIS_DIFF_ENDINGS_H

#include "views/analysis/match.h"

struct endings_comparison {
    bool has_crashed[SIDE_COUNT];
    /* A sentence on the processes after the first, or NULL if they ended alike. Free it. */
    char *difference;
};

bool compare_endings(struct profile *const profiles[SIDE_COUNT], struct endings_comparison *result,
                     struct error *error);

#endif
