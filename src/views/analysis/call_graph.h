/* Functions ranked with all that they call; or some of them, with their callers and callees. */
#ifndef TAKT_VIEWS_ANALYSIS_CALL_GRAPH_H
#define TAKT_VIEWS_ANALYSIS_CALL_GRAPH_H

#include "profile/call_tree.h"

enum call_relation {
    RELATION_FUNCTION,
    RELATION_CALLER,
    RELATION_CALLEE,
};

/* For a caller or callee, the figures cover only the calls between it and `subject`. */
struct call_row {
    enum call_relation relation;
    const struct profile_row *function, *subject;
    uint64_t calls;
    struct call_cost inclusive;
    const struct call_variation *variation; /* may be NULL */
};

struct call_graph {
    const struct profile_run *run;
    const char *name; /* that was asked for, or NULL */
    struct profile_rows *functions;
    struct call_tree *tree;
    struct call_row *rows; /* the costliest first; each function before its callers and callees */
    size_t row_count;
};

/* Of the functions that `name` may mean, or of all if it is NULL. Fails for a profile that holds no
 * calls. Free it before closing the profile. */
struct call_graph *call_graph_new(struct profile *profile, const char *name, struct error *error);
void call_graph_free(struct call_graph *graph);

#endif
