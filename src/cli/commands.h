/* The commands. Each is defined in a file of its own, and has a line in COMMANDS. */
#ifndef TAKT_CLI_COMMANDS_H
#define TAKT_CLI_COMMANDS_H

#include <glib.h>
#include <stdbool.h>

/* An entry of a command's table of options, which ends in {0}. Its parsing, help, man page,
 * completion and reference all follow from that table. */
struct command_option {
    const char *name;           /* after "--"; NULL if it has only a letter */
    int id;                     /* what cli_next_option returns: its letter, if it has one */
    const char *value;          /* if it takes one. Shells complete CPU, DIR, FILE, PATH and CC */
    const char *const *choices; /* of the value, then NULL */
    const char *help;           /* NULL hides it */
    const struct command_option *group; /* alone: a shared table, which holds no groups itself */
};

enum operands {
    OPERANDS_LAST,        /* wherever they stand, they are left from `optind` on */
    OPERANDS_END_OPTIONS, /* the first starts a program's command line */
    OPERANDS_IN_PLACE,    /* each that is before "--" comes as OPTION_OPERAND */
};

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

/* Its `const struct command_option *`, with the groups expanded. */
GPtrArray *command_options(const struct command *command);

static inline bool option_has_letter(const struct command_option *option)
{
    return option->id >= 'a' && option->id <= 'z';
}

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
