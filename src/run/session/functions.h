/* The functions that a user selected: what each name means, and whether it ran. */
#ifndef TAKT_RUN_SESSION_FUNCTIONS_H
#define TAKT_RUN_SESSION_FUNCTIONS_H

#include "sim/driver/simulation.h"
#include "trace/source/source.h"

/* Returns the names with the namespaces that were left out, for g_strfreev(). Refuses a name that
 * a static program lacks; a dynamic one's are known only once it has loaded its libraries. */
char **functions_resolve(const char *const *names, const struct trace_setting *setting,
                         struct error *error);

/* After the run: refuses a name that does not exist, or whose function or region never ran. */
bool functions_check_ran(const struct simulation *simulation, const struct trace_setting *setting,
                         int exit_status, struct error *error);

#endif
