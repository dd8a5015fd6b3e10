/* The environment and the paths that the programs of a hermetic run are given. */
#ifndef TAKT_TRACE_LIVE_HERMETIC_H
#define TAKT_TRACE_LIVE_HERMETIC_H

#include "trace/live/program.h"

/* Names the variables of takt's own environment that are passed on, with commas between. */
#define HERMETIC_KEEP "TAKT_KEEP_ENV"

/* The names in it, some of which may be empty. To be freed by g_strfreev. */
char **hermetic_kept_names(void);

/* False if PWD is among those. Then programs see their directories' own paths. */
bool hermetic_hides_paths(void);

/* To be freed by g_strfreev. */
char **hermetic_environment(void);

/* How a tracer is to start a program. */
struct hermetic_names {
    char *directory; /* that HERMETIC_PROGRAM_ALIAS is to stand for; NULL for none */
    char *path;
    char *name; /* argv[0] */
};

/* `name` is its argv[0] as given. `is_first` if takt found it, and not a traced program. */
struct hermetic_names hermetic_names_of(const struct program *program, const char *name,
                                        bool is_first);
void hermetic_names_clear(struct hermetic_names *names);

/* A variable, for g_free, that fills the strings above the stack up to a round size. So builds
 * whose names differ in length get the same stack. `arguments` are those after the name. */
char *hermetic_padding(const struct hermetic_names *names, char *const *arguments,
                       char *const *environment);

#endif
