/* Starts the processes of a suite, so that none outlives the one that started it. */
#ifndef TAKT_TOOLS_SUITE_SPAWN_H
#define TAKT_TOOLS_SUITE_SPAWN_H

#include "base/error.h"

#include <sys/types.h>

struct spawn {
    const char *const *words;  /* to NULL; the first is sought in $PATH */
    const char *directory;     /* NULL for this process's */
    int input, output, errors; /* descriptors; -1 for /dev/null, stdout and stderr */
    int parting_signal;        /* it gets this when its parent ends */
};

/* Returns -1 if it cannot start. */
pid_t spawn_start(const struct spawn *spawn, struct error *error);

/* Returns the exit status, which is 128 + N after signal N, or -1 if it cannot start. */
int spawn_and_wait(const struct spawn *spawn, struct error *error);

#endif
