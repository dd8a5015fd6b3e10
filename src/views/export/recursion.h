/* Readers of Callgrind's format take the sum of the calls to a function for its inclusive cost.
 * Under recursion those calls overlap, and the sum can exceed the whole run. */
#ifndef TAKT_VIEWS_EXPORT_RECURSION_H
#define TAKT_VIEWS_EXPORT_RECURSION_H

#include "profile/call_tree.h"

/* For each edge, the cost of those of its calls that found the callee not yet running. Free it with
 * g_free. */
struct call_cost *outermost_call_costs(const struct call_tree *tree);

#endif
