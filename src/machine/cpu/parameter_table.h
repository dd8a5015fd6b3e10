/* The list in parameters.h as data, for code that treats every parameter alike. */
#ifndef TAKT_MACHINE_CPU_PARAMETER_TABLE_H
#define TAKT_MACHINE_CPU_PARAMETER_TABLE_H

#include "machine/cpu/parameters.h"

#include <stddef.h>

enum parameter_kind {
    PARAMETER_FLAG,
    PARAMETER_COUNT,
    PARAMETER_REAL,
};

enum {
#define PARAMETER_INDEX(name, ...) PARAMETER_##name,
    CPU_PARAMETERS(PARAMETER_INDEX)
#undef PARAMETER_INDEX
    PARAMETER_TOTAL
};

struct parameter {
    const char *name;
    enum parameter_kind kind;
    double min, max;
    const char *group; /* its title */
    const char *unit;  /* NULL for a flag */
    const char *description;
    size_t offset; /* in struct cpu_parameters */
};

extern const struct parameter parameter_table[PARAMETER_TOTAL];

double parameter_get(const struct cpu_parameters *parameters, size_t index);
void parameter_set(struct cpu_parameters *parameters, size_t index, double value);

#endif
