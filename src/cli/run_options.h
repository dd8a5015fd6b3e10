/* The options that `run` and `compare` share. */
#ifndef TAKT_CLI_RUN_OPTIONS_H
#define TAKT_CLI_RUN_OPTIONS_H

#include "cli/cli.h"
#include "run/session/estimate.h"

struct run_options {
    struct estimate_options estimate;
    GPtrArray *functions; /* what the selection points into */
    GArray *regions;      /* likewise */
    char *changes;        /* and what the estimate's do */
};

enum {
    OPTION_CPU = OPTION_FIRST_OF_RUN,
    OPTION_SET,
    OPTION_ENGINE,
    OPTION_FUNCTION,
    OPTION_RANGE,
    OPTION_REGIONS,
    OPTION_RUN_REGION,
    OPTION_ONLY_MAIN,
    OPTION_SAMPLE,
    OPTION_NO_WARMING,
    OPTION_HERMETIC,
    OPTION_VALUES,
    OPTION_MAX_DISTINCT,
    OPTION_MAX_SEQUENCE,
    OPTION_MAX_INSTRUCTIONS,
    OPTION_NO_CALLS,
    OPTION_EXEC_ARGUMENTS,
    OPTION_NO_PROGRESS,
    OPTION_RUN_TIMELINE,
    OPTION_CLOCK,
    OPTION_GUEST_CPU,
    OPTION_SYSROOT,
    OPTION_QEMU,
    OPTION_RUN_FORCE,
};

/* clang-format off */
#define SET_OPTION {"set", OPTION_SET, "KEY=VALUE", \
    .help = "change a parameter that `takt cpus CPU` lists; may be repeated"}
/* clang-format on */

extern const struct command_option run_option_table[];

void run_options_init(struct run_options *options);
void run_options_clear(struct run_options *options);

/* Checks a value of --set, and appends it to `changes`: NULL at first, and freed with g_free. */
bool run_options_add_change(char **changes, const char *text, struct error *error);

/* Reads the value of --clock. */
bool run_options_parse_clock(const char *text, double *ghz, struct error *error);

static inline bool run_options_include(int option)
{
    return option >= OPTION_FIRST_OF_RUN && option < OPTION_FIRST_OF_COMMAND;
}

/* Applies an option of the table. `value` must outlive `options`. For OPTION_INVALID it returns
 * false and leaves `error` alone, so it can be the default case of a switch. */
bool run_options_apply(struct run_options *options, int option, const char *value,
                       struct error *error);

#endif
