/* A user's changes to a CPU's parameters, as `--set` takes them. */
#ifndef TAKT_MACHINE_CPU_CHANGES_H
#define TAKT_MACHINE_CPU_CHANGES_H

#include "machine/cpu/description.h"

/* Start with all zeros. */
struct changes {
    struct setting settings[PARAMETER_TOTAL];
};

/* `text` is KEY=VALUE, or several with commas between. A flag's name alone means true, and the last
 * value of a key counts. Names and ranges are those of a description file. */
bool changes_read(struct changes *changes, const char *text, struct error *error);

/* "skylake with window=512", to be freed with g_free. It is a valid name for a description. */
char *changes_name(const struct changes *changes, const char *cpu);

#endif
