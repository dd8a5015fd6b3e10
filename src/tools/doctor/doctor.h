/* Checks what takt depends on, by running things whose answers are known. */
#ifndef TAKT_TOOLS_DOCTOR_DOCTOR_H
#define TAKT_TOOLS_DOCTOR_DOCTOR_H

#include "base/error.h"
#include "machine/isa/arch.h"

#include <glib.h>

struct launcher;

enum check_status {
    CHECK_OK,
    CHECK_WARNING, /* takt works, with less to trust */
    CHECK_FAILED,
    CHECK_SKIPPED, /* it needs one that failed */
};

extern const char *const check_status_names[];

struct check {
    const char *name;
    const struct arch *arch; /* NULL for a check of this machine */
    enum check_status status;
    char detail[1024];
    char remedy[256]; /* a shell command; empty if there is none */
};

/* The host's architecture, and those for which there is a cross compiler or a cached QEMU. */
void doctor_add_usual_archs(GPtrArray *archs);

/* Each appends struct check to `checks`. `qemu` may be NULL, as for qemu_find. The first returns
 * false if takt was told to stop. */
bool doctor_check_arch(GArray *checks, const struct arch *arch, const struct launcher *launcher,
                       const char *qemu);
void doctor_check_timer(GArray *checks);

/* For those two. The result lives until the next is added. */
struct check *check_add(GArray *checks, const struct arch *arch, const char *name,
                        enum check_status status, const char *format, ...) PRINTF_LIKE(5);

#endif
