/* The options and the output that `diff` and `compare` share. */
#ifndef TAKT_CLI_DIFF_OPTIONS_H
#define TAKT_CLI_DIFF_OPTIONS_H

#include "cli/cli.h"
#include "views/analysis/diff.h"

#include <glib.h>

struct diff_options {
    struct output output;
    GArray *limits; /* of struct limit */
    uint64_t floor; /* for every limit on cycles */
    struct diff_terms terms;
};

extern const struct command_option diff_option_table[];

void diff_options_init(struct diff_options *options);
void diff_options_clear(struct diff_options *options);

/* Compares each of `count` profiles, two or more, with the first. `labels` name them for the user.
 * Prints the result or the error, and returns the exit status. */
int diff_options_print(const struct diff_options *options, const char *const *paths,
                       const char *const *labels, size_t count);

#endif
