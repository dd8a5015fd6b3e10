#include "cli/help.h"

#include "cli/cli.h"

enum {
    TEXT_COLUMN = 21,
    MAX_WIDTH = 88,
};

void help_print_overview(FILE *file)
{
    fputs(HELP_PURPOSE "\n\nusage: takt COMMAND [OPTION]...\n       takt --version\n\n", file);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(file, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\n" HELP_START "\n", file);
}

char *help_option_term(const struct command_option *option)
{
    GString *term = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(term, "-%c%s ", option->letter, option->name ? "," : "");
    if (option->name)
        g_string_append_printf(term, "--%s ", option->name);
    return g_strchomp(
        g_string_free(g_string_append(term, option->value ? option->value : ""), false));
}

/* Goes on from `column`, and starts each further line at TEXT_COLUMN. */
static void print_wrapped(const char *text, int column)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    for (char **word = words; *word; word++) {
        if (column + 1 + strlen(*word) > MAX_WIDTH)
            column = printf("\n%*s", TEXT_COLUMN - 1, "") - 1;
        column += printf(" %s", *word);
    }
    putchar('\n');
}

void help_print(const struct command *command)
{
    g_auto(GStrv) forms = g_strsplit(command->usage, "\n", 0);
    for (char **form = forms; *form; form++)
        print_wrapped(*form, printf("%6s", form == forms ? "usage:" : ""));
    g_autoptr(GPtrArray) options = command_options(command);
    printf("\n%s%s", command->description, options->len ? "\n" : "");
    for (guint i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        if (!option->help)
            continue;
        g_autofree char *term = help_option_term(option);
        int column = printf("  %-*s", TEXT_COLUMN - 3, term);
        print_wrapped(option->help, strlen(term) < TEXT_COLUMN - 3 ? column : MAX_WIDTH);
    }
}

static int help(int argc, char **argv)
{
    struct error error;
    if (!cli_parse(&command_help, argc, argv, NULL, &error))
        return cli_fail(&error);
    if (optind == argc) {
        help_print_overview(stdout);
        return STATUS_OK;
    }
    if (argc - optind > 1) {
        cli_usage_error(&command_help, &error, "help takes one command at most");
        return cli_fail(&error);
    }
    const struct command *command = command_named(argv[optind]);
    if (!command)
        return STATUS_USAGE;
    help_print(command);
    return STATUS_OK;
}

const struct command command_help = {
    .name = "help",
    .summary = "show a command's options",
    .usage = "takt help [COMMAND]",
    .description = "Lists the commands, or shows the options of one.\n",
    .options = (const struct command_option[]){{0}},
    .run = help,
};
