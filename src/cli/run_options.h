/* The options that `run` and `compare` share. */
#ifndef TAKT_CLI_RUN_OPTIONS_H
#define TAKT_CLI_RUN_OPTIONS_H

#include "cli/cli.h"
#include "run/session/estimate.h"
#include "trace/command/choice.h"

struct run_options {
    struct estimate_options estimate;
    GPtrArray *functions; /* what the selection points into */
    GArray *regions;      /* likewise */
    char *changes;        /* and what the estimate's do */
};

/* clang-format off */
#define SET_OPTION(action) {"set", "KEY=VALUE", action, \
    .help = "change a parameter that `takt cpus CPU` lists; may be repeated"}
/* clang-format on */

extern const struct command_option run_option_table[];

void run_options_init(struct run_options *options);
void run_options_clear(struct run_options *options);

/* Checks a value of --set, and appends it to a `char *`: NULL at first, and freed with g_free. */
option_setter option_change;

/* Reads the value of --clock into a double, in GHz. */
option_setter option_clock;

option_setter option_tracer;
#define TRACER_OPTION(member)                                                                      \
    {"tracer", "NAME", SETS(option_tracer, member), .choices = tracer_names,                       \
     .help = "native, the default for x86-64 code on an x86-64 machine, or "                       \
             "qemu; " TRACER_VARIABLE " changes the default"}

#endif
