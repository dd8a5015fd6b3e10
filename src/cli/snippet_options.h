/* The inputs that `snippet` and `measure` share. */
#ifndef TAKT_CLI_SNIPPET_OPTIONS_H
#define TAKT_CLI_SNIPPET_OPTIONS_H

#include "cli/cli.h"
#include "tools/snippet/snippet.h"

enum {
    /* With SNIPPET_LETTERS, getopt gives each operand in its place, as this option. Those after
     * "--" are left from `optind` on. */
    OPTION_SNIPPET_FILE = 1,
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

/* For cli_next_option. */
#define SNIPPET_LETTERS "-c:"

/* Entries for an array of `struct option`. */
/* clang-format off */
#define SNIPPET_OPTIONS \
    {"cpu", required_argument, NULL, OPTION_SNIPPET_CPU}, \
    {"asm", required_argument, NULL, OPTION_SNIPPET_ASM}, \
    {"hex", required_argument, NULL, OPTION_SNIPPET_HEX}, \
    {"hex-file", required_argument, NULL, OPTION_SNIPPET_HEX_FILE}, \
    {"var", required_argument, NULL, OPTION_SNIPPET_VAR}, \
    {"setup", required_argument, NULL, OPTION_SNIPPET_SETUP}, \
    {"with", required_argument, NULL, OPTION_SNIPPET_WITH}, \
    {"cc", required_argument, NULL, OPTION_SNIPPET_CC}, \
    {"cflags", required_argument, NULL, OPTION_SNIPPET_CFLAGS}, \
    {"loop", no_argument, NULL, OPTION_SNIPPET_LOOP}

#define SNIPPET_OPTIONS_HELP \
    "  -c CODE            C statements\n" \
    "  --asm TEXT         assembly, AT&T or Intel; `;` separates instructions\n" \
    "  --hex BYTES        machine code, as in 480fafc0\n" \
    "  --hex-file FILE    a block of machine code in the first column of each line\n" \
    "  FILE.c             each function that it defines, or else its statements\n" \
    "  FILE.s             each LLVM-MCA-BEGIN region, or else all of its code\n" \
    "  --var DECL         a live variable for C, as in 'int n = 8'; may be repeated\n" \
    "  --setup CODE       runs once, first: C, or assembly if no input is C\n" \
    "  --with FILE        C whose functions and types the snippets may use\n" \
    "  --cc CC            the C compiler (gcc)\n" \
    "  --cflags FLAGS     added after -O2; repeat it to compare sets of flags\n" \
    "  --cpu CPU          a name from `takt cpus`, a description file, or native\n" \
    "  --loop             estimate blocks as a loop's body, not as an unrolled row\n"
/* clang-format on */

void snippet_options_init(struct snippet_request *request);
void snippet_options_clear(struct snippet_request *request);

/* Applies one of SNIPPET_OPTIONS, -c or a file, and returns true; false for any other option.
 * `value` must outlive `request`. */
bool snippet_options_apply(struct snippet_request *request, int option, const char *value);

/* Prints a snippet's failure on stderr, with the user's line and a caret where it has them. */
void snippet_print_failure(const struct snippet *snippet);

#endif
