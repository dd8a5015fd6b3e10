#include "base/nearest.h"
#include "cli/cli.h"
#include "cli/help.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPERAND = 1,       /* what getopt returns for one */
    FIRST_LONG = 0x100 /* plus its index, for a long option */
};

bool option_flag(void *field, const struct given_option *given, struct error *error)
{
    (void)given, (void)error;
    *(bool *)field = true;
    return true;
}

bool option_text(void *field, const struct given_option *given, struct error *error)
{
    (void)error;
    *(const char **)field = given->value;
    return true;
}

bool option_once(void *field, const struct given_option *given, struct error *error)
{
    if (*(const char **)field)
        return cli_usage_error(given->command, error, "%s can be given only once", given->flag);
    return option_text(field, given, error);
}

bool option_append(void *field, const struct given_option *given, struct error *error)
{
    (void)error;
    g_ptr_array_add(*(GPtrArray **)field, (char *)given->value);
    return true;
}

bool option_choice(void *field, const struct given_option *given, struct error *error)
{
    *(int *)field = cli_choose(given->flag, given->value, given->option->choices, error);
    return *(int *)field >= 0;
}

bool option_long_count(void *field, const struct given_option *given, struct error *error)
{
    return g_ascii_string_to_unsigned(given->value, 10, 1, INT64_MAX, field, NULL) ||
           error_set_kind(error, ERROR_USAGE, "%s '%s' is not a whole number above 0", given->flag,
                          given->value);
}

bool option_count(void *field, const struct given_option *given, struct error *error)
{
    unsigned max = given->option->detail ? given->option->detail : INT32_MAX;
    guint64 number;
    if (!g_ascii_string_to_unsigned(given->value, 10, 1, max, &number, NULL))
        return error_set_kind(error, ERROR_USAGE, "%s takes a whole number from 1 to %u, not '%s'",
                              given->flag, max, given->value);
    *(unsigned *)field = (unsigned)number;
    return true;
}

GPtrArray *command_options(const struct command *command)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (const struct command_option *own = command->options; own->set || own->group; own++) {
        if (own->set)
            g_ptr_array_add(all, g_memdup2(own, sizeof *own));
        for (const struct command_option *shared = own->group; shared && shared->set; shared++) {
            struct command_option *copy = g_memdup2(shared, sizeof *shared);
            copy->offset += own->offset;
            g_ptr_array_add(all, copy);
        }
    }
    return all;
}

static void refuse_long_option(const struct command *command, const char *argument,
                               const struct option *options, struct error *error)
{
    g_autofree char *typed = g_strndup(argument + 2, strcspn(argument + 2, "="));
    struct nearest nearest = {.typed = typed};
    size_t completions = 0;
    for (const struct option *option = options; option->name; option++) {
        nearest_offer(&nearest, option->name);
        completions += g_str_has_prefix(option->name, typed);
    }
    if (completions > 1)
        cli_usage_error(command, error, "--%s could mean several options", typed);
    else
        cli_usage_error(command, error, "%s has no option --%s", command->name, typed);
    if (nearest.best)
        error_advise(error, "did you mean --%s?", nearest.best);
}

/* Returns -1 at the end, and '?' with `error` set. */
static int next_option(const struct command *command, int argc, char **argv, const char *letters,
                       const struct option *all, struct error *error)
{
    int first = optind;
    int option = getopt_long(argc, argv, letters, all, NULL);
    if (option == 'h') {
        help_print(command);
        exit(cli_finish(STATUS_OK));
    }
    if (option != ':' && option != '?')
        return option;

    const char *argument = argv[optind - 1];
    if (option == ':')
        cli_usage_error(command, error, "%s needs a value", argument);
    else if (optopt == 0)
        refuse_long_option(command, argument, all, error);
    else if (optind > first && g_str_has_prefix(argument, "--"))
        cli_usage_error(command, error, "%.*s takes no value", (int)strcspn(argument, "="),
                        argument);
    else
        cli_usage_error(command, error, "%s has no option -%c", command->name, optopt);
    return '?';
}

static const struct command_option *entry_of(const GPtrArray *known, int option)
{
    for (guint i = 0; option < FIRST_LONG; i++) {
        const struct command_option *entry = known->pdata[i];
        if (option == OPERAND ? !entry->name && !entry->letter : entry->letter == option)
            return entry;
    }
    return known->pdata[option - FIRST_LONG];
}

bool cli_scan(const struct command *command, int argc, char **argv, option_setter *visit,
              void *context, struct error *error)
{
    static const char *const modes[] = {
        [OPERANDS_LAST] = ":h", [OPERANDS_END_OPTIONS] = "+:h", [OPERANDS_IN_PLACE] = "-:h"};
    g_autoptr(GPtrArray) known = command_options(command);
    g_autoptr(GString) letters = g_string_new(modes[command->operands]);
    g_autofree struct option *all = g_new0(struct option, known->len + 2);
    size_t count = 0;
    for (int i = 0; i < (int)known->len; i++) {
        const struct command_option *entry = known->pdata[i];
        if (entry->name)
            all[count++] = (struct option){entry->name, entry->value != NULL, NULL, FIRST_LONG + i};
        if (entry->letter)
            g_string_append_printf(letters, "%c%s", entry->letter, entry->value ? ":" : "");
    }
    all[count] = (struct option){"help", no_argument, NULL, 'h'};

    int option;
    while ((option = next_option(command, argc, argv, letters->str, all, error)) != -1) {
        if (option == '?')
            return false;
        const struct command_option *entry = entry_of(known, option);
        g_autofree char *flag = g_strconcat("--", entry->name, NULL);
        if (!visit(context, &(struct given_option){command, entry, flag, optarg}, error))
            return false;
    }
    return true;
}

static bool set(void *options, const struct given_option *given, struct error *error)
{
    return given->option->set((char *)options + given->option->offset, given, error);
}

bool cli_parse(const struct command *command, int argc, char **argv, void *options,
               struct error *error)
{
    return cli_scan(command, argc, argv, set, options, error);
}
