/* The cache lines that threads fight over, with the code that does it. */
#ifndef TAKT_VIEWS_ANALYSIS_WHY_SHARING_H
#define TAKT_VIEWS_ANALYSIS_WHY_SHARING_H

#include "profile/contention.h"
#include "views/analysis/why.h"

enum sharing {
    SHARING_TRUE,
    SHARING_FALSE,
    SHARING_MIXED,
};

enum sharing contention_sharing(const struct contention *contention);

/* Of struct contention, the costliest first: those in which code of `function` takes part, inlined
 * or not, or if that is NULL, all. */
GArray *why_sharing(const struct why *why, const char *function, struct error *error);

/* NULL if the instruction ran only outside the selection. */
const struct profile_row *why_row_of_access(const struct why *why,
                                            const struct line_access *access);

#endif
