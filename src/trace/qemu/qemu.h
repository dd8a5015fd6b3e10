/* Finds QEMU and takt's plugin, and words the command that runs a program under them. */
#ifndef TAKT_TRACE_QEMU_QEMU_H
#define TAKT_TRACE_QEMU_QEMU_H

#include "trace/live/invocation.h"

/* Releases in order: 702 for 7.2. */
#define QEMU_RELEASE(major, minor) ((major) * 100 + (minor))

enum {
    QEMU_OLDEST = QEMU_RELEASE(7, 2),
    QEMU_NEWEST_TESTED = QEMU_RELEASE(10, 2),
};

/* Of a version such as "7.2.22". */
int qemu_release_of(const char *version);

struct qemu {
    char *path;
    char *version;
    int release;
    char *plugin;
    int former_personality; /* or -1 if it was not changed */
    char **environment;     /* takt's, without what would disturb QEMU */
};

/* Where `takt setup` puts the QEMUs that it builds. To be freed by g_free. */
char *qemu_cache_folder(void);

/* `requested` is a command or a path; NULL for the architecture's, from the cache or else from
 * PATH. From 8.0, QEMU's guests get their addresses from the kernel. So until qemu_free, this
 * thread's children have no address randomization, if the system allows that. */
struct qemu *qemu_find(const struct arch *arch, const char *requested, struct error *error);
void qemu_free(struct qemu *qemu);

/* Whether the system did not allow that. */
bool qemu_randomizes_addresses(const struct qemu *qemu);

/* Beside takt's executable, or in ../lib/takt. To be freed by g_free. */
char *qemu_find_plugin(struct error *error);

/* Asks QEMU whether it was built with plugins. A run finds that out by itself. */
bool qemu_check_plugins(const struct qemu *qemu, const struct arch *arch, struct error *error);

/* A program's environment as QEMU gets it. What would disturb QEMU is packed into one variable, or
 * left for qemu_arguments to pass on. To be freed by g_strfreev. */
char **qemu_environment(char *const *environment);

/* The start and the end of QEMU's -plugin. The plugin's arguments go between, each after a comma.
 */
GString *qemu_plugin_option(const struct qemu *qemu);
void qemu_end_plugin_option(const struct qemu *qemu, GString *plugin);

/* To be freed by g_strfreev. */
char **qemu_arguments(const struct qemu *qemu, const struct tracer_options *options,
                      const struct invocation *invocation);

/* Sets the error for a QEMU that ended before the program began, from the descriptor of what it
 * wrote to stderr. Returns false. */
bool qemu_explain_failure(const struct qemu *qemu, const struct tracer_options *options, int log,
                          bool plugin_loaded, struct error *error);

#endif
