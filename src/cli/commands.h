/* The commands. Each is defined in a file of its own, and has a line in COMMANDS. */
#ifndef TAKT_CLI_COMMANDS_H
#define TAKT_CLI_COMMANDS_H

#include "cli/options.h"

struct command {
    const char *name;
    const char *summary;     /* one line, for `takt help` */
    const char *usage;       /* a line for each form */
    const char *description; /* paragraphs; an indented one keeps its layout in the manuals */
    const struct command_option *options;
    enum operands operands;
    /* Takes the command's name as argv[0], and returns takt's exit status. */
    int (*run)(int argc, char **argv);
};

/* In the order of `takt help`. */
/* clang-format off */
#define COMMANDS(X) \
    X(run) \
    X(report) \
    X(annotate) \
    X(calls) \
    X(why) \
    X(values) \
    X(diff) \
    X(compare) \
    X(suite) \
    X(export) \
    X(snippet) \
    X(measure) \
    X(calibrate) \
    X(cpus) \
    X(doctor) \
    X(setup) \
    X(help)
/* clang-format on */

#define COMMAND_DECLARE(name) extern const struct command command_##name;
COMMANDS(COMMAND_DECLARE)

/* Every command, then NULL. */
extern const struct command *const commands[];

/* Returns NULL after printing an error, which suggests the nearest name. */
const struct command *command_named(const char *name);

#endif
