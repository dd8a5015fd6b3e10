/* Times whole runs of a program, pinned to one core at a time. */
#ifndef TAKT_HOST_MEASURE_PROGRAM_H
#define TAKT_HOST_MEASURE_PROGRAM_H

#include "host/measure/campaign.h"

struct timed_program {
    const char *path;
    char *const *arguments;
    int input; /* a file that each run reads from `input_start`; their output is dropped */
    int64_t input_start;
    const char *region; /* the marked one to time; NULL for all of the program */
};

struct program_times {
    struct measurement user; /* cycles in user mode, with all threads and children waited for */
    double system_seconds;   /* the mean of a run */
    /* With a region, `user` is its own, and includes its time in the kernel. */
    uint64_t entries, unclosed; /* in the first run */
    bool entries_vary;
};

/* Runs it three times at least. Fails if a run does, with the last line of its stderr. */
bool program_measure(struct stopwatch *watch, const struct timed_program *program,
                     struct campaign_limits limits, struct program_times *times,
                     struct error *error);

#endif
