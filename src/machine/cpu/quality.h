/* How far a CPU's description can be trusted. */
#ifndef TAKT_MACHINE_CPU_QUALITY_H
#define TAKT_MACHINE_CPU_QUALITY_H

enum cpu_quality {
    QUALITY_UNSTATED,
    QUALITY_CALIBRATED, /* measured on the processor */
    QUALITY_PUBLISHED,  /* LLVM's tables for this core, and published figures */
    QUALITY_CUSTOM,     /* a user's changes to one of the above */
    QUALITY_LLVM,       /* LLVM's tables for this core, and defaults */
    QUALITY_BORROWED,   /* the tables of another core */
    QUALITY_TOTAL
};

/* As written in descriptions. */
extern const char *const cpu_quality_names[QUALITY_TOTAL];

/* Of a CPU with no description, which uses the tables of `model`. */
enum cpu_quality cpu_quality_of_llvm(const char *name, const char *model);

#endif
