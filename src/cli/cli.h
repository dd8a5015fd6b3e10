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

/* The ids of options. Each set of options that commands share has a range of its own. */
enum {
    OPTION_END = -1,
    OPTION_OPERAND = 1,
    OPTION_INVALID = '?',
    OPTION_FORMAT = 0x100,
    OPTION_TOP,
    OPTION_CHOOSE_CPU,
    OPTION_FIRST_OF_DIFF = 0x200,
    OPTION_FIRST_OF_RUN = 0x300,
    OPTION_FIRST_OF_COMMAND = 0x400,
};

/* getopt_long over the command's table, with --help and -h added: they print its help and exit.
 * Returns OPTION_INVALID, with `error` set, for an unknown option or a missing value. */
int cli_next_option(const struct command *command, int argc, char **argv, struct error *error);

/* Entries that several tables have. */
/* clang-format off */
#define FORMAT_OPTION {"format", OPTION_FORMAT, "FORMAT", format_names, \
    .help = "text (the default), json, csv or markdown"}
#define CHOOSE_CPU_OPTION {"cpu", OPTION_CHOOSE_CPU, "NAME", \
    .help = "which of a profile's CPUs to show; the first by default"}
#define FORCE_OPTION(id) {"force", id, \
    .help = "let an output replace a file that is not an earlier one of its kind"}
/* clang-format on */

extern const char *const format_names[];
extern const struct command_option output_option_table[]; /* --format and --top */

/* Applies OPTION_FORMAT, OPTION_TOP or OPTION_CHOOSE_CPU to an output from output_to(stdout). For
 * OPTION_INVALID it returns false and leaves `error` alone, so it can be a switch's default. */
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
