/* The inputs that `snippet` and `measure` share. */
#ifndef TAKT_CLI_SNIPPET_OPTIONS_H
#define TAKT_CLI_SNIPPET_OPTIONS_H

#include "cli/cli.h"
#include "tools/snippet/snippet.h"

enum {
    OPTION_SNIPPET_C = 'c',
    OPTION_SNIPPET_CPU = OPTION_FIRST_OF_COMMAND + 0x100,
    OPTION_SNIPPET_ASM,
    OPTION_SNIPPET_HEX,
    OPTION_SNIPPET_HEX_FILE,
    OPTION_SNIPPET_VAR,
    OPTION_SNIPPET_SETUP,
    OPTION_SNIPPET_WITH,
    OPTION_SNIPPET_CC,
    OPTION_SNIPPET_CFLAGS,
    OPTION_SNIPPET_LOOP,
};

extern const struct command_option snippet_option_table[];

void snippet_options_init(struct snippet_request *request);
void snippet_options_clear(struct snippet_request *request);

/* Applies an option of the table, and returns true; false for any other option.
 * `value` must outlive `request`. */
bool snippet_options_apply(struct snippet_request *request, int option, const char *value);

/* Prints a snippet's failure on stderr, with the user's line and a caret where it has them. */
void snippet_print_failure(const struct snippet *snippet);

#endif
