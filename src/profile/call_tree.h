/* Reads who called whom in a profile. docs/reference/profile-format.md describes the tables.
 *
 * A `function` is an index into the rows of profile_read_rows(PROFILE_BY_FUNCTION), in the order in
 * which they come. A `thread` is likewise one into those of PROFILE_BY_THREAD. Cycles are 0 where
 * they are not modelled. */
#ifndef TAKT_PROFILE_CALL_TREE_H
#define TAKT_PROFILE_CALL_TREE_H

#include "profile/profile.h"

#define CALL_NONE SIZE_MAX

enum {
    CALL_MAX_DEPTH = 200
};

struct call_cost {
    uint64_t instructions, cycles;
};

/* A function, reached by one path of calls. One that calls itself directly stays in its node. */
struct call_node {
    size_t parent; /* a lower index, or CALL_NONE */
    size_t function;
    unsigned thread;
    bool is_cut; /* callers between it and its parent were left out, to bound the tree */
    uint64_t calls;
    struct call_cost self; /* over all nodes, these add up to the profile's totals */
    struct call_cost inclusive;
};

/* All calls from one function to another, exact even if the tree is capped. The cost is what ran
 * while at least one such call was in progress, so recursion counts nothing twice. */
struct call_edge {
    size_t caller, callee;
    uint64_t calls;
    struct call_cost inclusive;
};

/* Likewise, all calls of one function. */
struct call_total {
    uint64_t calls;
    struct call_cost inclusive;
};

/* One call, in cycles since its thread started, counting only the selection's. */
struct call_span {
    size_t function;
    unsigned thread, depth;
    uint64_t start, end;
};

/* The cycles of each call of a selected function, with all that it calls. */
struct call_variation {
    size_t function;
    uint64_t calls, min, median, p99, max;
    bool is_exact;                        /* else the median and p99 are within 0.1% */
    uint64_t slowest_call, slowest_start; /* numbered from 1, in order of starting; a cycle */
    unsigned slowest_thread;
};

struct call_tree {
    /* The profile holds no calls. Then each function is a root of thread 0, with 0 calls, and there
     * are no edges, spans or variations. */
    bool is_flat;
    bool is_capped; /* some node is cut */
    /* The engine does not time calls, so each function's cycles are shared out by instructions. */
    bool is_apportioned;
    struct call_node *nodes;
    size_t node_count;
    struct call_total *totals; /* by function */
    size_t function_count;
    struct call_edge *edges;
    size_t edge_count;
    struct call_span *spans; /* by thread and start, callers first; they nest */
    size_t span_count;
    uint64_t shortest_span; /* calls of fewer cycles were dropped; 0 if none was */
    struct call_variation *variations;
    size_t variation_count;
};

/* Calls are recorded for the analysed CPU; any other gets a flat tree. */
struct call_tree *call_tree_read(struct profile *profile, size_t cpu, struct error *error);
void call_tree_free(struct call_tree *tree);

#endif
