/* A child process and its descendants. It dies with the calling thread, and while it runs, the
 * orphans among its descendants become takt's children, so that none can slip away. */
#ifndef TAKT_TRACE_LIVE_CHILD_H
#define TAKT_TRACE_LIVE_CHILD_H

#include "base/error.h"

#include <sys/types.h>

struct child_command {
    char *const *arguments; /* the first is the path of what to run */
    char *const *environment;
    int streams[3];      /* to be its stdin, stdout and stderr */
    int inherited;       /* a descriptor that it keeps under the same number, or -1 */
    bool resets_signals; /* so that it inherits none blocked, nor ignored but for nohup's */
};

/* Between signals_catch and signals_restore; the child gets the signals as they were before. */
struct child *child_start(const struct child_command *command, struct error *error);
void child_free(struct child *child);

pid_t child_pid(const struct child *child);

/* Does not wait. `status` is as waitpid gives it. */
bool child_has_ended(struct child *child, int *status);

/* Once the child has ended: whether any of its descendants is left. */
bool child_has_descendants(const struct child *child);

/* Whether any process has exited, even if it is not yet reaped. */
bool process_is_gone(pid_t pid);

/* Kills the child if it still runs, and all of its descendants, and waits for them. */
void child_kill_all(struct child *child);

#endif
