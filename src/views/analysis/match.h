/* Recognises the functions of one build in another. docs/guide/reports.md gives the rules. */
#ifndef TAKT_VIEWS_ANALYSIS_MATCH_H
#define TAKT_VIEWS_ANALYSIS_MATCH_H

#include "profile/profile.h"

#include <glib.h>

enum side {
    SIDE_BASE,
    SIDE_NEW,
    SIDE_COUNT
};

/* Why a function's cost changed. */
enum change_cause {
    CHANGED_BY_NOTHING,
    CHANGED_BY_WORK, /* other instructions, or other counts of them */
    CHANGED_BY_CODE_ALIGNMENT,
    CHANGED_BY_DATA_ALIGNMENT,
    CHANGED_BY_CONTEXT, /* the same work, and no sign that alignment is the reason */
    CHANGE_CAUSES
};

/* A function of the source, with its clones and cold parts; or a region. */
struct match {
    char *name;
    /* Tells its symbol, object and source on each side; NULL where it did not run. */
    const struct profile_row *rows[SIDE_COUNT];
    struct costs costs[SIDE_COUNT];
    GPtrArray *parts[SIDE_COUNT]; /* a function's, each a struct profile_function; may be NULL */
    enum change_cause cause;      /* a function's, in a diff */
};

/* Returns an array of struct match, in which each of the functions is counted once. It points into
 * `functions`. */
GArray *match_functions(const struct profile_run *const runs[SIDE_COUNT],
                        struct profile_rows *const functions[SIDE_COUNT]);

/* Likewise for regions, by their names. Those of one name are added up. */
GArray *match_regions(struct profile_rows *const regions[SIDE_COUNT]);

/* The names of the shared libraries that ran on both sides, but in other builds: "a, b". NULL if
 * there are none. Free it with g_free. */
char *match_changed_libraries(const struct profile_run *base, const struct profile_run *next);

/* The row that best describes a match: the new one, if it has one. */
static inline const struct profile_row *match_row(const struct match *match)
{
    return match->rows[match->rows[SIDE_NEW] ? SIDE_NEW : SIDE_BASE];
}

#endif
