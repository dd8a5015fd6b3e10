/* Sums a run's calls from the marks that the driver sends through the engine. It works in the
 * thread that hears them, in batches, so it may be read only after call_log_finish. */
#ifndef TAKT_RUN_CALLS_CALL_LOG_H
#define TAKT_RUN_CALLS_CALL_LOG_H

#include "run/calls/call_index.h"
#include "run/calls/variation.h"
#include "sim/context/call_mark.h"
#include "sim/model/mark.h"

struct call_sum {
    uint64_t calls, instructions, ticks;
};

struct logged_routine {
    struct call_sum inclusive;
    struct variation *variation; /* of a selected one */
};

struct logged_node {
    struct call_sum self;
    uint32_t parent, routine, thread;
    uint16_t depth;
    bool is_cut;
};

struct logged_edge {
    struct call_sum inclusive;
    uint32_t caller, callee;
};

struct logged_span {
    uint64_t start, end, order; /* in ticks; and among its thread's calls */
    uint32_t routine, thread, depth;
};

/* In the first three arrays, element 0 stands for none. */
struct call_log {
    GArray *routines, *nodes, *edges, *spans;
    uint64_t shortest_span; /* in ticks */
    struct call_index node_index, edge_index;
    struct call_slot no_edge; /* that of a root */
    GArray *callee_filters;   /* of uint16_t by node: a bit is set for each uncut path from it */
    GHashTable *suspended;    /* a coroutine's number, to its measured calls, innermost first */
    GArray *deferred;         /* of struct call_sum by node: inclusive, and in no other sum yet */
    bool measures;
    struct pending_marks *pending;
};

/* `measures` tells whether any call may be CALL_MARK_MEASURED. */
struct call_log *call_log_new(bool measures);

/* Completes the sums, once all threads have ended. */
void call_log_finish(struct call_log *log);
void call_log_free(struct call_log *log);

/* The listener is freed by hearing CALL_MARK_END. */
struct mark_listener call_log_listen(void *log, unsigned thread);

#endif
