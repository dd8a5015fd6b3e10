/* Measures snippets on the real processor, and estimates them for comparison. */
#ifndef TAKT_TOOLS_SNIPPET_NATIVE_H
#define TAKT_TOOLS_SNIPPET_NATIVE_H

#include "host/measure/samples.h"
#include "tools/snippet/snippet.h"

struct native_options {
    unsigned core_width; /* as for stopwatch_open */
    double max_seconds;  /* for each group of snippets */
    bool estimates;
};

struct native_result {
    struct measurement measured; /* of one execution; nothing if the snippet has a failure */
    double estimate;             /* NAN if there is none */
};

struct native_results {
    const char *clock;          /* as stopwatch_name gives it */
    struct native_result *each; /* in the order of the set; free with g_free, even after an error */
};

/* Gives a failure to each snippet that cannot run here, crashes or never ends. */
bool native_measure(struct snippet_set *set, const struct native_options *options,
                    struct native_results *results, struct error *error);

#endif
