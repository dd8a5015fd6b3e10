/* Measures some snippets side by side, in one child process. */
#ifndef TAKT_TOOLS_SNIPPET_NATIVE_GROUP_H
#define TAKT_TOOLS_SNIPPET_NATIVE_GROUP_H

#include "host/measure/campaign.h"
#include "tools/snippet/snippet.h"

enum {
    GROUP_SIZE = 32
};

/* Each snippet is timed in two loops, which differ only in their number of copies. */
struct member {
    struct snippet *snippet;
    unsigned copies[2];
    const char *harnesses[2]; /* shared objects; NULL to unroll the snippet's bytes */
    uint64_t min_iterations;
    struct measurement loops[2]; /* the results, for one iteration */
};

/* Members whose snippets have a failure are left out, and those that stop the child get one.
 * `watch` is closed; it gives the core's width, and keeps what each child has learnt. */
bool group_measure(struct member *members, size_t count, struct stopwatch *watch,
                   struct campaign_limits limits, struct error *error);

#endif
