/* The inputs that `snippet` and `measure` share. */
#ifndef TAKT_CLI_SNIPPET_OPTIONS_H
#define TAKT_CLI_SNIPPET_OPTIONS_H

#include "cli/cli.h"
#include "tools/snippet/snippet.h"

extern const struct command_option snippet_option_table[];

void snippet_options_init(struct snippet_request *request);
void snippet_options_clear(struct snippet_request *request);

void snippet_options_add_input(struct snippet_request *request, enum input_kind kind,
                               const char *text);

/* Prints a snippet's failure on stderr, with the user's line and a caret where it has them. */
void snippet_print_failure(const struct snippet *snippet);

#endif
