/* The estimates of a whole set, ready to be shown. */
#ifndef TAKT_TOOLS_SNIPPET_OUTCOME_H
#define TAKT_TOOLS_SNIPPET_OUTCOME_H

#include "tools/snippet/snippet.h"

struct snippet_outcome {
    const struct snippet *snippet; /* if it has a failure, the rest is empty */
    struct steady_state state;     /* its arrays are NULL where the details were not kept */
    char *bottleneck;
};

/* Of struct snippet_outcome, one for each snippet, unless the set is interrupted. An estimate that
 * fails becomes its snippet's failure. */
GArray *outcomes_of(struct snippet_set *set, bool keeps_details);

#endif
