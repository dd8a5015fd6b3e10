/* takt's help on itself. */
#ifndef TAKT_CLI_HELP_H
#define TAKT_CLI_HELP_H

#include "cli/commands.h"

#include <stdio.h>

#define HELP_PURPOSE                                                                               \
    "takt estimates how many cycles a program takes, and what a change did to them."
#define HELP_START "Start with `takt run -- PROGRAM ARGS...`, then `takt report`."

/* What takt is, and its commands. */
void help_print_overview(FILE *file);

/* A command's usage, description and options, on stdout. */
void help_print(const struct command *command);

/* As in "-o, --output FILE". Free it with g_free. */
char *help_option_term(const struct command_option *option);

#endif
