/* A command that runs under a tracer, as a source. */
#ifndef TAKT_TRACE_COMMAND_COMMAND_SOURCE_H
#define TAKT_TRACE_COMMAND_COMMAND_SOURCE_H

#include "trace/source/source.h"

/* Finds and checks the program, but starts nothing. What the options point to must outlive it. */
struct trace_source *command_source_open(const struct source_options *options, char *const *command,
                                         struct error *error);

#endif
