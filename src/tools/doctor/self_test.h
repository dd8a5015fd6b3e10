/* A C program for any architecture, whose two ways of running differ by a known count. */
#ifndef TAKT_TOOLS_DOCTOR_SELF_TEST_H
#define TAKT_TOOLS_DOCTOR_SELF_TEST_H

#include "trace/live/launcher.h"

enum {
    SELF_TEST_EXTRA_INSTRUCTIONS = 32000
};

struct self_test_run {
    uint64_t instructions;   /* its own: the loader's vary with its addresses */
    uint64_t address_digest; /* of every access, in order */
    bool interrupted;
};

/* The command of the architecture's C compiler, to be freed with g_free. */
char *self_test_compiler(const struct arch *arch);

/* Compiles it, dynamically linked, into `folder`. */
struct program *self_test_build(const struct arch *arch, const char *folder, struct error *error);

/* Fails unless it gives the right answer. */
bool self_test_run(const struct program *self_test, const struct launcher *launcher,
                   const char *qemu, bool with_extra, struct self_test_run *run,
                   struct error *error);

#endif
