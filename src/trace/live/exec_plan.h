/* Turns an exec that a traced program is about to make into one of its tracer. */
#ifndef TAKT_TRACE_LIVE_EXEC_PLAN_H
#define TAKT_TRACE_LIVE_EXEC_PLAN_H

#include "trace/format/command_text.h"

struct tracer_options;

/* The caller frees all three. Either the first two are NULL, or the last is. */
struct exec_plan {
    char *path;       /* of the ELF program that will run */
    char **arguments; /* to be recorded: the program's name, and the rest only on request */
    char *refusal;
};

/* Reads the exec from `text`, which is not trusted, and puts the tracer's command there. `own_path`
 * is the program that makes it, and `first` the options of the run's first. */
struct exec_plan exec_plan_make(const void *tool, const struct tracer_options *first,
                                struct command_text *text, const char *own_path,
                                int control_segment);

struct exec_planner {
    struct exec_plan (*plan)(void *context, struct command_text *text, const char *own_path,
                             int control_segment);
    void *context;
};

#endif
