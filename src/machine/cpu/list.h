/* Several CPUs in one text, as in "znver3,skylake,ours.json". */
#ifndef TAKT_MACHINE_CPU_LIST_H
#define TAKT_MACHINE_CPU_LIST_H

#include "machine/cpu/cpu.h"

#include <glib.h>

enum {
    MAX_CPUS = 16
};

/* The names, for g_strfreev(). A comma within the path of a file that exists divides nothing. */
char **cpu_list_split(const char *text, struct error *error);

/* Loads each of `names` as cpu_load_changed does, into an array that owns them. Refuses two with
 * one name, as a profile's CPUs are chosen by name. */
GPtrArray *cpu_list_load(char *const *names, const struct arch *arch, const char *changes,
                         struct error *error);

#endif
