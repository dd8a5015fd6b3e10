/* Times whole runs of a program, pinned to one core at a time. */
#ifndef TAKT_HOST_MEASURE_PROGRAM_H
#define TAKT_HOST_MEASURE_PROGRAM_H

#include "host/measure/campaign.h"

struct timed_program {
    const char *path;
    char *const *arguments;
    int input; /* a file that each run reads from `input_start`; their output is dropped */
    int64_t input_start;
    bool hides_avx512;  /* from glibc, so that it runs the routines that QEMU would count */
    const char *region; /* the marked one to time; NULL for all of the program */
};

struct program_times {
    /* In the kernel too, with all threads and the children waited for, from the end of the exec. */
    struct measurement total;
    double system_share;  /* of that, by the kernel's sampling; NAN for a region */
    uint64_t page_faults; /* the fewest of any run */
    bool includes_exec;   /* after all, as the program could not be stopped there */
    /* The rest is for a region. */
    uint64_t entries, unclosed; /* in the first run */
    bool entries_vary;
};

/* Runs it three times at least. Fails if a run does, with the last line of its stderr. */
bool program_measure(struct stopwatch *watch, const struct timed_program *program,
                     struct campaign_limits limits, struct program_times *times,
                     struct error *error);

#endif
