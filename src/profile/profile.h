/* Reads a profile. docs/reference/profile-format.md describes the file. */
#ifndef TAKT_PROFILE_PROFILE_H
#define TAKT_PROFILE_PROFILE_H

#include "base/error.h"
#include "profile/costs.h"
#include "profile/recording.h"

struct profile;

/* The estimate for one CPU. */
struct profile_cpu {
    const char *name;
    const char *digest;           /* of its whole description: equal digests mean the same model */
    const char *accuracy;         /* how far its estimates had been found off, or NULL */
    const char *lacking_features; /* that the program used, with spaces between; or NULL */
    double clock_ghz;
    struct costs totals;
    const struct stall_detail *details;
    size_t detail_count;
    size_t position; /* in the file, from 0. Calls, timelines and values are timed on 0 alone */
};

struct profile_object {
    const char *path;     /* NULL for generated code */
    const char *name;     /* the path's last part, or "[generated]" */
    const char *build_id; /* in hex; NULL if it has none */
    bool is_main;
};

/* Text holds the bytes that were recorded, which need not be UTF-8. Lists are never NULL, and
 * end in NULL. */
struct profile_run {
    const char *const *command;
    const char *arch;
    const char *engine;
    unsigned model_version;
    metric_set modelled; /* the other metrics read as 0, and mean "unknown" */
    uint64_t waited;     /* nanoseconds of sleeps and expired waits; known if kernel_cycles is */
    bool is_concurrent;  /* it is known to have had several threads or processes */
    unsigned cores;      /* that those shared; 0 gives each its own */
    const char *takt_version;
    const char *tracer;       /* "native", "qemu" or "file" */
    const char *first_tracer; /* the same; but of a file, the one that wrote it, if it says */
    const char *qemu_version, *llvm_version, *guest_cpu; /* each may be NULL */
    const char *const *guest_features;
    const char *const *hidden_features; /* that the program was to see, but could not run */
    const char *const *selected_functions, *const *selected_regions;
    /* Work on other threads, which may have been for these, is left out of them. */
    const char *const *doubted_regions;
    bool is_selection_doubted;
    bool only_main;
    int exit_status;
    bool complete, deterministic;
    const char *const *warnings;

    const struct profile_cpu *cpus; /* at least one; the chosen one is first */
    size_t cpu_count;
    const struct profile_object *objects;
    size_t object_count, region_count;
};

enum profile_grouping {
    PROFILE_BY_FUNCTION,
    PROFILE_BY_LINE,
    PROFILE_BY_OBJECT,
    PROFILE_BY_THREAD,
    PROFILE_BY_INSTRUCTION,
    PROFILE_BY_REGION, /* with callees and inner regions, so these rows do not add up */
};

struct profile_function {
    /* Demangled. Without a symbol it is "libfoo.so.1+0x1a2b0", and for all of an object's code
     * that lies in no known function, "libfoo.so.1+?" (or "[generated]"). */
    const char *name;
    const char *symbol; /* as linked; NULL if it has none */
    uint64_t address;
    uint64_t bytes; /* its size; 0 if unknown */
};

/* What a grouping does not have is NULL or 0. */
struct profile_row {
    const char *id; /* unique in the profile, among all groupings */
    /* A function's or object's name, "sort.c:41", "thread 0", or "partition+0x1c". Code without
     * line information has a row for each function, with the function's name. */
    const char *name;
    const struct profile_object *object;     /* all but threads */
    const struct profile_function *function; /* by function, line and instruction */
    const char *file;                        /* the source's full path; NULL if unknown */
    unsigned line;                           /* 0 if unknown; a function's is that of its entry */
    unsigned process;                        /* by thread */
    struct recorded_process owner;           /* by thread; older profiles have none */
    uint64_t entries;                        /* by region: how often it was entered from outside */
    bool is_selected;                        /* by region: the totals cover only such regions */
    uint64_t address;                        /* by instruction, as are the next two */
    uint8_t code_size;
    uint8_t code[15];
    struct costs costs; /* self cost; threads have no stalls */
};

/* The rows add up to the CPU's totals. They come in the order of objects and addresses (lines by
 * function, file and line; threads in order of starting), and the caller may sort them. A source
 * line that was inlined into several functions has a row in each. */
struct profile_rows {
    struct profile_row *rows;
    size_t count;
};

/* Refuses, by name, a file that is missing, foreign, damaged or newer. Never changes the file. */
struct profile *profile_open(const char *path, struct error *error);

/* Likewise, with the CPU of this name first, or refused without it. NULL keeps the order. */
struct profile *profile_open_for(const char *path, const char *cpu, struct error *error);
void profile_close(struct profile *profile);

/* The CPU for which calls, timelines and values were timed. */
const struct profile_cpu *profile_analysed_cpu(const struct profile_run *run);

/* What so many cycles take at the CPU's clock, rounded. */
uint64_t profile_nanoseconds(const struct profile_cpu *cpu, uint64_t cycles);

const char *path_last_part(const char *path);

/* Lives as long as the profile. */
const struct profile_run *profile_run(const struct profile *profile);

/* `cpu` is an index into the run's CPUs. Free the rows before closing the profile. Only lines and
 * instructions take time that grows with the number of instructions. */
struct profile_rows *profile_read_rows(struct profile *profile, size_t cpu,
                                       enum profile_grouping grouping, struct error *error);
void profile_rows_free(struct profile_rows *rows);

#endif
