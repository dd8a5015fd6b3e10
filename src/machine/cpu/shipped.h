/* The files of data/cpus, which the build compiles in. */
#ifndef TAKT_MACHINE_CPU_SHIPPED_H
#define TAKT_MACHINE_CPU_SHIPPED_H

struct shipped_file {
    const char *name; /* its path without ".json": "skylake", "defaults/all" */
    const char *text;
};

/* Ends with a NULL name. */
extern const struct shipped_file shipped_files[];

/* In any letter case; NULL if there is none. */
const struct shipped_file *shipped_find(const char *name);

#endif
