/* What is particular to one tracer: how it is found and started, and what its failures mean. */
#ifndef TAKT_TRACE_LIVE_LAUNCHER_H
#define TAKT_TRACE_LIVE_LAUNCHER_H

#include "trace/format/control.h"
#include "trace/live/tracer.h"
#include "trace/values/locator.h"

struct invocation;

/* Both are to be freed by g_strfreev. The first argument is the path of what to run. */
struct tracer_command {
    char **arguments, **environment;
};

/* What is left of the run's first program once every process has ended. */
struct run_remains {
    const struct doorbell *doorbell;
    const struct control *control;
    int signal; /* that ended it, or 0 */
    int log;    /* the tracer's stderr until the program started */
};

struct launcher {
    const char *name;  /* as --tracer takes it */
    const char *title; /* for messages */

    /* May be NULL. Refuses a program that cannot run, with ERROR_PROGRAM_CANNOT_RUN. */
    bool (*check_program)(const struct program *program, struct error *error);

    /* Completes a locator that has its decoder and architecture, for --values. */
    bool (*find_registers)(struct locator *locator, const struct tracer_options *options,
                           struct error *error);

    /* May be NULL, for a tracer that takes the guest CPU in its command. */
    bool (*describe_processor)(struct cpuid_table *cpuid, const char *guest_cpu,
                               struct error *error);

    /* Finds the tracer's files for one run. The result is the `tool` of the functions below. */
    void *(*open)(const struct tracer_options *options, struct error *error);
    void (*close)(void *tool); /* accepts NULL */

    /* For the first program, and for each that a traced process goes on to exec. */
    struct tracer_command (*command)(const void *tool, const struct tracer_options *options,
                                     const struct invocation *invocation);

    /* Is asked often as the program at `path` runs, and once it has ended. Failing ends the run. */
    bool (*check_process)(const struct doorbell *doorbell, const struct control *control,
                          const char *path, struct error *error);

    /* Adds to the result. Fails if the tracer did, or if it never started the program. */
    bool (*conclude)(const void *tool, const struct tracer_options *options,
                     const struct run_remains *remains, struct tracer_result *result,
                     struct error *error);

    /* May be NULL. Adds the tracer's own limits and warnings to a source that has run. */
    void (*review)(struct trace_source *source, const struct tracer_options *options);

    /* A clause to follow the instruction that gave SIGILL, for g_free; or NULL. */
    char *(*advise_on_illegal)(const struct tracer_options *options,
                               const struct encoding *instruction);
};

/* A file of takt's own: beside its executable, or in ../lib/takt. To be freed by g_free. */
char *launcher_find_file(const char *name, const char *title, struct error *error);

/* The line that tells why a tracer gave up; warnings may come before it. To be freed by g_free. */
char *launcher_last_words(int log);

/* Fails if the tracer that has this title ran out of memory. */
bool launcher_check_memory(const char *title, const struct run_remains *remains,
                           struct error *error);

#endif
