/* What a page is about: the functions of one profile, or those of two, matched. */
#ifndef TAKT_VIEWS_EXPORT_HTML_SUBJECT_H
#define TAKT_VIEWS_EXPORT_HTML_SUBJECT_H

#include "views/analysis/diff.h"

struct html_side {
    struct profile *profile;
    struct profile_rows *rows; /* by function, in the profile's order */
    size_t *function_of_row;   /* an index into the subject's functions */
};

struct html_function {
    const char *name;
    const struct profile_row *origin;
    /* The rows that it has on each side, the costliest first; NULL where it did not run. A diff
     * joins a function's clones and cold parts. */
    GPtrArray *parts[SIDE_COUNT];
    struct costs costs[SIDE_COUNT];
};

struct html_subject {
    struct html_side sides[SIDE_COUNT]; /* a lone profile is the first */
    size_t side_count;
    struct diff *diff; /* NULL for a lone profile */
    metric_set modelled;
    enum metric lead;
    struct html_function *functions; /* the largest cost or change first */
    size_t function_count;
};

struct html_subject *html_subject_new(struct profile *profile, struct profile *base_or_null,
                                      struct error *error);
void html_subject_free(struct html_subject *subject);

#endif
