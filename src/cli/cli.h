/* What all commands share: exit statuses, messages and options. */
#ifndef TAKT_CLI_CLI_H
#define TAKT_CLI_CLI_H

#include "base/error.h"
#include "cli/commands.h"
#include "profile/profile.h"
#include "views/render/output.h"

#include <getopt.h>

#define DEFAULT_PROFILE "takt.profile"

enum status {
    STATUS_OK = 0,
    STATUS_ERROR = 1,
    STATUS_USAGE = 2,
    STATUS_LIMIT_EXCEEDED = 3,
    /* `run` passes its program's status on, so its own failures use these, as env(1) does. */
    STATUS_RUN_FAILED = 125,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128, /* plus the number of the signal that told takt to stop */
};

/* Each prints the error on stderr, and returns its exit status: 1 or 2, or for `run` 125 to 127. */
int cli_fail(const struct error *error);
int cli_fail_run(const struct error *error);

void cli_warn(const char *format, ...) PRINTF_LIKE(1);

/* Sets an ERROR_USAGE that points to the command's help, and returns false. */
bool cli_usage_error(const struct command *command, struct error *error, const char *format, ...)
    PRINTF_LIKE(3);

/* Returns `status`, or STATUS_ERROR with a message if stdout could not be written. */
int cli_finish(int status);

/* Values for `struct option`. Each set of options that commands share has a range of its own. */
enum {
    OPTION_END = -1,
    OPTION_INVALID = '?',
    OPTION_FORMAT = 0x100,
    OPTION_TOP,
    OPTION_CHOOSE_CPU,
    OPTION_FIRST_OF_DIFF = 0x200,
    OPTION_FIRST_OF_RUN = 0x300,
    OPTION_FIRST_OF_COMMAND = 0x400,
};

/* getopt_long, with --help and -h added: they print the command's help and exit. Returns
 * OPTION_INVALID, with `error` set, for an unknown option or a missing value. `letters` are the
 * short options, after a "+" if the first operand ends the options, or a "-" if each operand is to
 * come in its place, as option 1. */
int cli_next_option(const struct command *command, int argc, char **argv, const char *letters,
                    const struct option *options, struct error *error);

/* clang-format off */
#define OUTPUT_OPTIONS \
    {"format", required_argument, NULL, OPTION_FORMAT}, \
    {"top", required_argument, NULL, OPTION_TOP}
#define CHOOSE_CPU_OPTION {"cpu", required_argument, NULL, OPTION_CHOOSE_CPU}
/* clang-format on */

#define CHOOSE_CPU_HELP                                                                            \
    "  --cpu NAME         which of a profile's CPUs to show; the first by default\n"

#define FORCE_OPTION_HELP                                                                          \
    "  --force            let an output replace a file that is not an earlier one of its kind\n"

#define OUTPUT_OPTIONS_HELP                                                                        \
    "  --format FORMAT    text (the default), json, csv or markdown\n"                             \
    "  --top N            print only the first N rows, or `all`\n"

/* Applies OPTION_FORMAT or OPTION_TOP to an output from output_to(stdout), and OPTION_CHOOSE_CPU to
 * the profiles that are opened later. For OPTION_INVALID it
 * returns false and leaves `error` alone, so it can be the default case of a switch. */
bool cli_output_option(struct output *output, int option, const char *value, struct error *error);

/* Fails unless the chosen CPU is the one for which `analysis`, such as "the timeline", was
 * recorded.
 */
bool cli_check_analysed(const struct profile *profile, const char *analysis, struct error *error);

/* The index of `value` among an option's `choices`, which end in NULL, in any letter case. Returns
 * -1, with a usage error that lists them, if it is none. */
int cli_choose(const char *option, const char *value, const char *const *choices,
               struct error *error);

#endif
