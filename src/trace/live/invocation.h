/* How a program is to be started, whichever tracer starts it. */
#ifndef TAKT_TRACE_LIVE_INVOCATION_H
#define TAKT_TRACE_LIVE_INVOCATION_H

#include "trace/live/launcher.h"

struct invocation {
    const char *stack_bytes;      /* in decimal. An exec finds it as the command's third word */
    char *const *agent_arguments; /* each NAME=VALUE */
    const char *sysroot;          /* empty if none is needed */
    const char *path;
    char *const *arguments; /* from the program's name to NULL */
    char *const *environment;
    const char *padding; /* one more variable; may be NULL */
};

/* The size of the first program's stack, which follows takt's own limit. */
uint64_t invocation_stack_bytes(const struct tracer_options *options);

/* The command that runs the options' program under their tracer. */
struct tracer_command invocation_command(const void *tool, const struct tracer_options *options,
                                         const char *sysroot, int control_segment);
void tracer_command_clear(struct tracer_command *command);

#endif
