/* docs/reference/commands.md. */
#include "manuals.h"

static void put_command(GString *out, const struct command *command)
{
    g_string_append_printf(out, "\n## %s\n\n```text\n%s\n```\n", command->name, command->usage);
    g_auto(GStrv) paragraphs = g_strsplit(command->description, "\n\n", 0);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        g_strchomp(*paragraph);
        g_string_append_printf(out, **paragraph == ' ' ? "\n```text\n%s\n```\n" : "\n%s\n",
                               *paragraph);
    }
    g_autoptr(GPtrArray) options = shown_options(command);
    if (options->len)
        g_string_append(out, "\n| option | meaning |\n|---|---|\n");
    for (guint i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        g_autofree char *term = help_option_term(option);
        g_autoptr(GString) help = g_string_new(option->help);
        g_string_replace(help, "|", "\\|", 0);
        g_string_append_printf(out, "| `%s` | %s |\n", term, help->str);
    }
}

void write_reference(GString *out)
{
    g_string_append(out, "# Commands\n\n"
                         "<!-- Generated from the tables of options in src/cli by `make docs`. "
                         "Do not edit. -->\n\n"
                         "`takt help COMMAND` and `man takt-COMMAND` give the same text.\n\n"
                         "| command | purpose |\n|---|---|\n");
    for (const struct command *const *command = commands; *command; command++)
        g_string_append_printf(out, "| [%s](#%s) | %s |\n", (*command)->name, (*command)->name,
                               (*command)->summary);
    for (const struct command *const *command = commands; *command; command++)
        put_command(out, *command);
}
