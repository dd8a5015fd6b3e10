/* Estimates a snippet by running it under a tracer. */
#ifndef TAKT_TOOLS_SNIPPET_TRACED_H
#define TAKT_TOOLS_SNIPPET_TRACED_H

#include "tools/snippet/snippet.h"

/* The snippet's own instructions have the same addresses in `state` as in its code. */
bool traced_estimate(struct snippet_set *set, const struct snippet *snippet,
                     struct steady_state *state, struct error *error);

#endif
