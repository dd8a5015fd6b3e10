/* Finds QEMU and takt's plugin, and words the command that runs a program under them. */
#ifndef TAKT_RECORD_QEMU_H
#define TAKT_RECORD_QEMU_H

#include "record/tracer.h"

struct qemu {
    char *path;
    char *version;
    char *plugin;
    char **environment; /* takt's, without what would disturb QEMU */
};

/* `requested` is a command or a path; NULL for the architecture's. */
struct qemu *qemu_find(const struct arch *arch, const char *requested, struct error *error);
void qemu_free(struct qemu *qemu);

/* A program's environment without what would disturb QEMU, which qemu_arguments passes on instead.
 * To be freed by g_strfreev. */
char **qemu_environment(char *const *environment);

/* Also for each program that a traced process goes on to exec. To be freed by g_strfreev. */
char **qemu_arguments(const struct qemu *qemu, const struct tracer_options *options,
                      const char *sysroot, int control_segment);

/* Sets the error for a QEMU that ended before the program began, from the descriptor of what it
 * wrote to stderr. Returns false. */
bool qemu_explain_failure(const struct qemu *qemu, const struct tracer_options *options, int log,
                          bool plugin_loaded, struct error *error);

#endif
