/* The environment variables that qemu-user reads as options. None may reach it, as each would
 * change the run behind the profile's back. */
#ifndef TAKT_TRACE_QEMU_QEMU_VARIABLES_H
#define TAKT_TRACE_QEMU_QEMU_VARIABLES_H

#include <stdbool.h>

struct qemu_variable {
    const char *name;
    const char *instead; /* takt's way to the same end; may be NULL */
};

/* The last has no name. */
extern const struct qemu_variable qemu_variables[];

bool qemu_variables_contain(const char *name);

#endif
