/* Reads from an ELF file what it takes to run it. */
#ifndef TAKT_TRACE_LIVE_EXECUTABLE_H
#define TAKT_TRACE_LIVE_EXECUTABLE_H

#include "trace/live/program.h"

/* Fills in the architecture and interpreter of program->path, which messages call `name`. Fails
 * with ERROR_PROGRAM_CANNOT_RUN. */
bool executable_inspect(struct program *program, const char *name, struct error *error);

#endif
