/* `takt measure --noise`: its options, and the command itself. */
#ifndef TAKT_CLI_MEASURE_NOISE_H
#define TAKT_CLI_MEASURE_NOISE_H

#include "cli/cli.h"

/* Starts zeroed. */
struct noise_options {
    bool is_wanted;     /* --noise was given */
    unsigned samples;   /* 0 unless given; without --noise, a usage error for the caller to raise */
    unsigned ensembles; /* likewise */
};

extern const struct command_option noise_option_table[];

/* Runs the experiment, prints the result or the error, and returns the exit status. */
int measure_noise(const struct noise_options *options, const struct output *output);

#endif
