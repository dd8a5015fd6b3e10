/* Which functions `takt annotate` shows, from one profile or two. */
#ifndef TAKT_VIEWS_ANALYSIS_ANNOTATION_CHOICE_H
#define TAKT_VIEWS_ANALYSIS_ANNOTATION_CHOICE_H

#include "views/analysis/annotation.h"
#include "views/analysis/match.h"

/* One profile. A lone one is SIDE_BASE. */
struct annotated_side {
    const char *path;
    struct profile *profile;
    struct profile_rows *functions;
    struct annotator *annotator;
};

/* A symbol of one profile; or, of two, a function with its clones and cold parts in each. */
struct chosen_function {
    char *name;
    GPtrArray *parts[SIDE_COUNT]; /* rows by function; none where it did not run */
    struct costs costs[SIDE_COUNT];
};

struct annotation_choice {
    struct annotated_side sides[SIDE_COUNT];
    size_t side_count;
    enum metric lead;
    /* Of struct chosen_function: the costliest first, or of two profiles the most changed. */
    GPtrArray *functions;
    const char *name;     /* that was asked for; NULL for all functions */
    bool is_only_inlined; /* so the functions are those that it was inlined into */
};

/* `paths` are one or two, and `cpu` is as for profile_open_for().
 * `name` may be NULL, and is an error if nothing that ran has it.
 * `directories` is as for source_shelf_new(). These must outlive the choice. */
struct annotation_choice *annotation_choice_new(char *const *paths, size_t count, const char *cpu,
                                                const char *name, const char *const *directories,
                                                struct error *error);
void annotation_choice_free(struct annotation_choice *choice);

#endif
