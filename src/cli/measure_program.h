/* `takt measure -- PROGRAM`. */
#ifndef TAKT_CLI_MEASURE_PROGRAM_H
#define TAKT_CLI_MEASURE_PROGRAM_H

#include "cli/cli.h"

struct program_request {
    char *const *command;
    const char *region; /* NULL for all of it */
    const char *cpu;    /* whose features the program sees while it is counted; may be NULL */
    unsigned core_width;
    double max_seconds;
    bool counts; /* its instructions, under a tracer */
};

/* Prints the result or the error, and returns the exit status. */
int measure_program(const struct program_request *request, const struct output *output);

#endif
