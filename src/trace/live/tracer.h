/* Runs a program and its descendants under a tracer, and delivers its trace to a sink. */
#ifndef TAKT_TRACE_LIVE_TRACER_H
#define TAKT_TRACE_LIVE_TRACER_H

#include "trace/format/result.h"
#include "trace/live/program.h"
#include "trace/source/source.h"

struct tracer_options {
    const struct launcher *launcher; /* as trace/command/choice.h chooses it */
    const struct program *program;
    char *const *arguments;   /* the program's argv, from its own name to NULL */
    char *const *environment; /* the program's; NULL for takt's own */
    const char *qemu;         /* NULL: the architecture's, from PATH */
    const char *sysroot;      /* NULL: Debian's cross sysroot, where the program needs one */
    const char *guest_cpu;    /* in the form of QEMU's -cpu */
    bool wants_accesses;      /* false: block words only, which is faster */
    bool wants_system_calls;
    int input, output; /* the descriptors to be its stdin and stdout: 0 and 1 to keep ours */
    /* If it is set, each block is one instruction, and the trace holds their results. */
    struct result_locator results;
    struct process_tree *process_tree; /* may be NULL; else it is told of each process */
    const bool *has_enough; /* may be NULL; else the run is ended once the sink sets it */
    bool is_hermetic;
    unsigned cores;                  /* 0: the host's, or one if it is hermetic */
    const struct run_origin *origin; /* NULL for real clocks and random bytes; unused if hermetic */
    bool
        keeps_exec_arguments; /* in the process tree. They may hold secrets that a shell expanded */
    bool follows_exec;        /* for the tracer's own use */
};

/* Returns when all have ended and the sink has had all of its trace. A program that fails or
 * crashes is a result; an error means that it could not be traced. */
bool tracer_run(const struct tracer_options *options, const struct trace_sink *sink,
                struct tracer_result *result, struct error *error);

#endif
