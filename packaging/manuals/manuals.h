/* Writers of what follows from the commands' tables of options. Each appends a whole file. */
#ifndef TAKT_PACKAGING_MANUALS_H
#define TAKT_PACKAGING_MANUALS_H

#include "cli/cli.h"
#include "cli/help.h"

void write_man_overview(GString *out);
void write_man_page(GString *out, const struct command *command);
void write_reference(GString *out);
void write_bash(GString *out);
void write_zsh(GString *out);

/* As command_options, without the hidden ones. */
GPtrArray *shown_options(const struct command *command);

#endif
