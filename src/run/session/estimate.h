/* takt's main job: runs a program, estimates it, and saves the profile. */
#ifndef TAKT_RUN_SESSION_ESTIMATE_H
#define TAKT_RUN_SESSION_ESTIMATE_H

#include "sim/code/code.h"
#include "sim/engine/engine.h"
#include "trace/format/hermetic.h"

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
    const char *cpu; /* one or more, as for cpu_list_split */
    const char *guest_cpu, *qemu, *sysroot;
    const char *changes; /* to each CPU, as for cpu_load_changed */
    double clock_ghz;
    enum engine_kind engine;
    struct fast_options fast;
    struct selection selection; /* its list of functions is never NULL */
    bool keeps_values, drops_calls, keeps_exec_arguments, is_hermetic;
    const char *saved_trace;                 /* a file to write the trace to */
    bool forces_outputs;                     /* they may replace files of another kind */
    uint64_t max_distinct, max_sequence;     /* of values */
    uint64_t timeline_start, timeline_count; /* in counted instructions */
    uint64_t max_instructions;               /* counted ones, after which the run is ended */
    int input, output;                       /* the program's stdin and stdout */
    const struct run_origin *origin; /* of clocks and random bytes that several runs share */
    const struct progress_view *progress;
};

struct estimate_result {
    int exit_status; /* the program's; 128 + N after signal N */
    bool interrupted;
    const char *unshared; /* what it did that can differ despite a shared origin, or NULL */
};

/* A program that fails or crashes still gets its profile. After an error, `profile` is as it was.
 */
bool estimate_program(const struct estimate_options *options, char *const *command,
                      const char *profile, struct estimate_result *result, struct error *error);

/* Finds the errors that can be found without running the program. `profile` may be NULL. */
bool estimate_check(const struct estimate_options *options, char *const *command,
                    const char *profile, struct error *error);

#endif
