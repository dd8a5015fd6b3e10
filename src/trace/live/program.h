/* The program to be run: found as a shell finds it, and checked before anything starts. */
#ifndef TAKT_TRACE_LIVE_PROGRAM_H
#define TAKT_TRACE_LIVE_PROGRAM_H

#include "base/error.h"
#include "machine/isa/arch.h"

struct program {
    char *path; /* absolute, with links resolved, as trace_block.path will spell it */
    const struct arch *arch;
    char *interpreter; /* the dynamic loader that it asks for; NULL if it is static */
};

/* Fails with ERROR_PROGRAM_NOT_FOUND or ERROR_PROGRAM_CANNOT_RUN. */
struct program *program_find(const char *name, struct error *error);
void program_free(struct program *program);

#endif
