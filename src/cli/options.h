/* Tables of options. A command's table gives its parsing, help, man page, completion and reference.
 */
#ifndef TAKT_CLI_OPTIONS_H
#define TAKT_CLI_OPTIONS_H

#include "base/error.h"

#include <glib.h>
#include <stddef.h>
#include <stdint.h>

struct given_option {
    const struct command *command;
    const struct command_option *option;
    const char *flag;  /* as in "--output", however it was typed */
    const char *value; /* part of argv; NULL if it takes none */
};

typedef bool option_setter(void *field, const struct given_option *given, struct error *error);

/* A table ends in {0}. An entry with neither a name nor a letter stands for operands. */
struct command_option {
    const char *name;   /* after "--" */
    const char *value;  /* NULL if it takes none. Shells complete CPU, DIR, FILE, PATH and CC */
    option_setter *set; /* is given the address `offset` bytes into the command's options */
    size_t offset;
    unsigned detail; /* for the setter: a count's maximum, or which of its options this is */
    char letter;
    const char *const *choices;         /* of the value, then NULL */
    const char *help;                   /* NULL hides it */
    const struct command_option *group; /* a shared table, which holds no groups itself */
};

/* option_once is for a text that may not be repeated, and option_choice for an enum. */
option_setter option_flag, option_text, option_once, option_append, option_choice, option_count,
    option_long_count;

/* For entries, after `#define OPTIONS struct ...`. STORES chooses the setter by the member's type.
 */
/* clang-format off */
#define SETS(setter, member) .set = (setter), .offset = offsetof(OPTIONS, member)
#define STORES(member) SETS(_Generic(((OPTIONS *)0)->member, \
    bool: option_flag, const char *: option_text, GPtrArray *: option_append, \
    unsigned: option_count, uint64_t: option_long_count), member)
#define GROUP(table, member) {.group = (table), .offset = offsetof(OPTIONS, member)}
/* clang-format on */

enum operands {
    OPERANDS_LAST,        /* wherever they stand, they are left from `optind` on */
    OPERANDS_END_OPTIONS, /* the first starts a program's command line */
    OPERANDS_IN_PLACE,    /* each that is before "--" goes to the table's entry for operands */
};

/* Its `struct command_option *`, with the groups expanded. */
GPtrArray *command_options(const struct command *command);

/* Sets `options` from the arguments. --help and -h print the command's help, and exit. */
bool cli_parse(const struct command *command, int argc, char **argv, void *options,
               struct error *error);

/* The same, but `visit` gets each option, and `context`, in place of the table's setters. */
bool cli_scan(const struct command *command, int argc, char **argv, option_setter *visit,
              void *context, struct error *error);

#endif
