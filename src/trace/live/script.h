/* Follows `#!` lines, as Linux does before it loads a program. */
#ifndef TAKT_TRACE_LIVE_SCRIPT_H
#define TAKT_TRACE_LIVE_SCRIPT_H

#include "base/error.h"

struct launch {
    char *path;       /* of the file to load */
    char **arguments; /* from its own name to NULL */
};

/* Puts interpreters in the place of an executable script, and leaves any other file alone. `name`
 * is how its interpreter is to be told of it, and relative interpreters are found from
 * `directory`, or from takt's own if that is NULL. */
bool script_follow(struct launch *launch, const char *name, const char *directory,
                   struct error *error);

/* The same for a command as a user types it. The path is left for program_find to judge. */
bool script_follow_command(struct launch *launch, char *const *command, struct error *error);

void launch_clear(struct launch *launch);

#endif
