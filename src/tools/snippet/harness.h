/* A harness as a program, for a tracer. */
#ifndef TAKT_TOOLS_SNIPPET_HARNESS_H
#define TAKT_TOOLS_SNIPPET_HARNESS_H

#include "tools/snippet/snippet.h"

/* The exit status once all iterations have run; exit(0) in a snippet must not pass for it. */
#define HARNESS_FINISHED 86

/* What the program writes if a signal ends it. */
struct harness_crash {
    uint64_t signal, address;
};

/* The program takes the iterations, the seconds until its SIGALRM, and a path for a crash's record.
 */
const char *harness_program(struct snippet_set *set, const struct snippet *snippet,
                            struct error *error);

#endif
