/* A finished run, and how it becomes a profile on disk. */
#ifndef TAKT_PROFILE_RECORDING_H
#define TAKT_PROFILE_RECORDING_H

#include "base/error.h"
#include "profile/costs.h"
#include "profile/ending.h"
#include "symbols/object.h"

#include <glib.h>

struct draft;

struct recorded_instruction {
    uint64_t address; /* the ELF file's own; in generated code, where it ran */
    uint8_t size;
    uint8_t bytes[15];
};

struct recorded_object {
    const char *path;       /* NULL for generated code */
    struct object *symbols; /* NULL for generated code, and where the file could not be read */
    bool is_main;
    /* By ascending address. An address recurs only where its code was rewritten. */
    const struct recorded_instruction *instructions;
    size_t instruction_count;
    /* From pack_costs(): for each instruction, one for each CPU. Unpacked, a large program's would
     * take hundreds of megabytes. */
    const GByteArray *costs;
};

struct recorded_process {
    unsigned parent;     /* the first process is its own */
    const char *command; /* of its last exec, or else its parent's */
    struct ending ending;
};

struct recorded_thread {
    unsigned process;          /* numbered from 0, in order of starting */
    const struct costs *costs; /* one for each CPU; only the metrics are set */
};

/* A finer cause. Those of one stall add up to it. */
struct stall_detail {
    enum stall stall;
    const char *name;
    uint64_t cycles;
};

struct recorded_cpu {
    const char *name;
    const char *digest; /* of its whole description: equal digests mean the same model */
    double clock_ghz;
    uint64_t elapsed; /* nanoseconds, if the recording `has_elapsed` */
    const struct stall_detail *details;
    size_t detail_count;
};

/* The instructions' costs and the threads' add up to the same totals. Lists of text end in NULL. */
struct recording {
    const char *const *command;
    const char *arch;
    const char *engine;
    unsigned model_version;
    metric_set modelled;
    const char *const *tracers; /* the run's, and after "file" the one that wrote it; or NULL */
    const char *qemu_version, *llvm_version;
    const char *guest_cpu;
    const char *const *guest_features;
    const char *const *hidden_features;    /* or NULL */
    const char *const *lacking_features;   /* for each CPU, as a profile_cpu has them; or NULL */
    const char *const *selected_functions; /* from --function */
    bool only_main;
    int exit_status;
    bool complete, deterministic;
    uint64_t waited;    /* nanoseconds of sleeps and expired waits, in all threads */
    bool is_one_thread; /* of one process, which may have run several programs */
    bool has_elapsed;   /* from a schedule; one thread's follows from its time and sleeps */
    unsigned cores;     /* that its threads share; 0 gives each its own */
    const char *const *warnings; /* if it is not complete, the first says why */
    const char *const *accuracy; /* how far each CPU's estimates have been found off; or NULL */

    const struct recorded_cpu *cpus;
    size_t cpu_count;
    const struct recorded_object *objects;
    size_t object_count;
    const struct recorded_thread *threads; /* in order of starting */
    size_t thread_count;
    const struct recorded_process *processes; /* likewise; there may be none */
    size_t process_count;

    /* May be NULL. Adds optional tables, which name an object by its index in `objects`, plus 1. */
    void (*write_more)(void *context, struct draft *draft);
    void *context;
    bool is_forced; /* it may replace a file that is no profile */
};

/* Looks up functions and lines, and writes `path` as an output_file. */
bool recording_save(const struct recording *recording, const char *path, struct error *error);

#endif
