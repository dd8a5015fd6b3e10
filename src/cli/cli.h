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

/* Entries that several tables have. */
/* clang-format off */
#define FORMAT_OPTION(member) {"format", "FORMAT", SETS(option_choice, member), \
    .choices = format_names, .help = "text (the default), json, csv or markdown"}
#define CHOOSE_CPU_OPTION(member) {"cpu", "NAME", STORES(member), \
    .help = "which of a profile's CPUs to show; the first by default"}
#define FORCE_OPTION(member) {"force", NULL, STORES(member), \
    .help = "let an output replace a file that is not an earlier one of its kind"}
/* clang-format on */

extern const char *const format_names[];
extern const struct command_option output_option_table[]; /* for a struct output */
option_setter option_top;

/* Fails unless the chosen CPU is the one for which `analysis`, such as "the timeline", was
 * recorded.
 */
bool cli_check_analysed(const struct profile *profile, const char *analysis, struct error *error);

/* The index of `value` among an option's `choices`, which end in NULL, in any letter case. Returns
 * -1, with a usage error that lists them, if it is none. */
int cli_choose(const char *option, const char *value, const char *const *choices,
               struct error *error);

#endif
