/* A C program for any architecture, whose two ways of running differ by a known count. */
#ifndef TAKT_DOCTOR_SPECIMEN_H
#define TAKT_DOCTOR_SPECIMEN_H

#include "record/tracer.h"

enum {
    SPECIMEN_EXTRA_INSTRUCTIONS = 32000
};

struct specimen_run {
    uint64_t instructions;   /* its own: the loader's vary with its addresses */
    uint64_t address_digest; /* of every access, in order */
    bool interrupted;
};

/* The command of the architecture's C compiler, to be freed with g_free. */
char *specimen_compiler(const struct arch *arch);

/* Compiles it, dynamically linked, into `folder`. */
struct program *specimen_build(const struct arch *arch, const char *folder, struct error *error);

/* Fails unless it gives the right answer. */
bool specimen_run(const struct program *specimen, const char *qemu, bool with_extra,
                  struct specimen_run *run, struct error *error);

#endif
