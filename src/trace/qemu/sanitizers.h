/* Refuses programs that were built with a sanitizer which needs shadow memory. QEMU 7.2 keeps a
 * record of each page of those terabytes, and fills the host's memory with them. */
#ifndef TAKT_TRACE_QEMU_SANITIZERS_H
#define TAKT_TRACE_QEMU_SANITIZERS_H

#include "trace/live/program.h"

/* Both fail with ERROR_PROGRAM_CANNOT_RUN. This one goes by the program's symbols. */
bool sanitizers_check(const struct program *program, struct error *error);

/* For a program that the plugin ended as it mapped `tib` terabytes. Returns false. */
bool sanitizers_refuse_mapping(const char *path, unsigned tib, struct error *error);

#endif
