/* Finds the CPUs on which QEMU runs an instruction, by trying it there. No table could tell: it
 * depends on QEMU's release, and on what takt hides. */
#ifndef TAKT_RUN_SESSION_ILLEGAL_TRIAL_H
#define TAKT_RUN_SESSION_ILLEGAL_TRIAL_H

#include "trace/qemu/program.h"

#include <stdint.h>

struct illegal_run {
    const struct program *program;
    const char *qemu;      /* as in tracer_options */
    const char *guest_cpu; /* on which it stopped; NULL if it was not run here */
};

struct illegal_instruction {
    const uint8_t *bytes;
    size_t size;
    unsigned mode;
};

enum remedy_kind {
    REMEDY_UNKNOWN, /* it cannot be tried, or is not illegal by itself */
    REMEDY_CPU,
    REMEDY_MAX, /* only QEMU's `max` runs it */
    REMEDY_NONE,
};

struct remedy {
    enum remedy_kind kind;
    const char *cpu; /* one that has it; never freed */
};

struct remedy illegal_find_remedy(const struct illegal_run *run,
                                  struct illegal_instruction instruction);

#endif
