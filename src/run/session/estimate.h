/* takt's main job: estimates the trace of a source, and saves the profile. */
#ifndef TAKT_RUN_SESSION_ESTIMATE_H
#define TAKT_RUN_SESSION_ESTIMATE_H

#include "sim/code/code.h"
#include "sim/engine/engine.h"
#include "trace/source/source.h"

enum engine_kind {
    ENGINE_FAST,
    ENGINE_MCA,
    ENGINE_COUNT,
};

/* By engine_kind, then NULL. */
extern const char *const engine_names[];

/* Watches a count of instructions, from another thread, for as long as the program runs. */
struct progress_view {
    void *(*start)(const uint64_t *instructions); /* may return NULL, and is then not stopped */
    void (*stop)(void *state);
};

/* NULL, or 0, leaves each to its default. */
struct estimate_options {
    struct source_options source; /* with which the source was opened */

    const char *cpu;     /* one or more, as for cpu_list_split */
    const char *changes; /* to each CPU, as for cpu_load_changed */
    /* Further changes, on top of those. Each adds a variant of the CPUs, with its own profile. */
    const char *const *what_ifs;
    size_t what_if_count;
    double clock_ghz;
    enum engine_kind engine;
    struct fast_options fast;
    struct selection selection; /* its list of functions is never NULL */
    uint64_t max_instructions;  /* counted ones, after which the run is ended */

    bool drops_calls;
    uint64_t max_distinct, max_sequence;     /* of values */
    uint64_t timeline_start, timeline_count; /* in counted instructions */

    const char *saved_trace; /* a file to write the trace to */
    bool forces_outputs;     /* they may replace files of another kind */
    const struct progress_view *progress;
};

struct estimate_result {
    int exit_status; /* the program's; 128 + N after signal N */
    bool interrupted;
    const char *unshared; /* what it did that can differ despite a shared origin, or NULL */
};

/* Both close `source`. If it is NULL, because it could not be opened, they leave `error` alone. */

/* Saves a profile, and one more for each what-if. A program that fails or crashes still gets them.
 * A profile that is not saved is left as it was. */
bool estimate_source(struct trace_source *source, const struct estimate_options *options,
                     const char *const *profiles, struct estimate_result *result,
                     struct error *error);

/* Finds the errors that can be found without running the source. `profile` may be NULL. */
bool estimate_check(struct trace_source *source, const struct estimate_options *options,
                    const char *profile, struct error *error);

#endif
