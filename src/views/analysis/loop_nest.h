/* The loops of a control-flow graph. A loop is a set of nodes that all reach one another; without
 * the edges into its header, what still does so is an inner loop. So a backward jump that only
 * rejoins the main path makes no loop. */
#ifndef TAKT_VIEWS_ANALYSIS_LOOP_NEST_H
#define TAKT_VIEWS_ANALYSIS_LOOP_NEST_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct flow_node {
    uint64_t executions;
    const unsigned *successors;
    unsigned successor_count;
};

struct nested_loop {
    GArray *own; /* of node numbers, in order of flow from the header; none of an inner loop */
    uint64_t inner_executions; /* of the busiest node in its inner loops */
};

/* Of struct nested_loop. The graph is entered at node 0. */
GArray *loop_nest_find(const struct flow_node *nodes, unsigned count);

#endif
