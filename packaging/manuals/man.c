/* takt.1, and a page for each command. */
#include "manuals.h"

/* `Code` becomes bold, and each item of a list keeps its own line. */
static void put(GString *out, const char *before, const char *text, const char *after)
{
    static const char *const escapes[128] = {['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq"};
    g_string_append(out, before);
    bool is_code = false;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool starts_line = g_str_has_suffix(out->str, "\n");
        if (starts_line && *at == '.')
            g_string_append(out, "\\&");
        if (starts_line && at[0] == '-' && at[1] == ' ')
            g_string_append(out, ".br\n");
        if (*at == '`') {
            is_code = !is_code;
            g_string_append(out, is_code ? "\\fB" : "\\fR");
        } else if (*at < G_N_ELEMENTS(escapes) && escapes[*at]) {
            g_string_append(out, escapes[*at]);
        } else {
            g_string_append_c(out, (char)*at);
        }
    }
    g_string_append(out, after);
}

static void put_start(GString *out, const char *title, const struct command *command)
{
    g_autofree char *capitals = g_ascii_strup(title, -1);
    g_string_append_printf(out, ".TH %s 1 \"\" \"takt " TAKT_VERSION "\"\n.nh\n.ad l\n", capitals);
    put(out, ".SH NAME\n", title, " \\- ");
    put(out, "", command->summary, "\n.SH SYNOPSIS\n");
    g_auto(GStrv) forms = g_strsplit(command->usage, "\n", 0);
    for (char **form = forms; *form; form++)
        put(out, "", *form, "\n.br\n");
    g_string_append(out, ".SH DESCRIPTION\n");
    g_auto(GStrv) paragraphs = g_strsplit(command->description, "\n\n", 0);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        if (**paragraph == ' ')
            put(out, ".PP\n.EX\n", g_strchomp(*paragraph), "\n.EE\n");
        else
            put(out, paragraph == paragraphs ? "" : ".PP\n", g_strchomp(*paragraph), "\n");
    }
}

static void put_item(GString *out, const char *term, const char *text)
{
    put(out, ".TP\n\\fB", term, "\\fR\n");
    put(out, "", text, "\n");
}

#define THE_MANUAL "and the manual, which starts at share/doc/takt/docs/README.md.\n"

void write_man_overview(GString *out)
{
    static const struct command takt = {.summary = "estimate the cycles of programs and snippets",
                                        .usage = "takt COMMAND [OPTION]...\ntakt --version",
                                        .description = HELP_PURPOSE "\n" HELP_START};
    put_start(out, "takt", &takt);
    g_string_append(out, ".SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++)
        put_item(out, (*command)->name, (*command)->summary);
    g_string_append(out, ".SH SEE ALSO\n");
    for (const struct command *const *command = commands; *command; command++)
        put(out, ".BR takt\\-", (*command)->name, " (1),\n");
    g_string_append(out, THE_MANUAL);
}

void write_man_page(GString *out, const struct command *command)
{
    g_autofree char *title = g_strconcat("takt-", command->name, NULL);
    put_start(out, title, command);
    g_autoptr(GPtrArray) options = shown_options(command);
    if (options->len)
        g_string_append(out, ".SH OPTIONS\n");
    for (guint i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        g_autofree char *term = help_option_term(option);
        put_item(out, term, option->help);
    }
    g_string_append(out, ".SH SEE ALSO\n.BR takt (1),\n" THE_MANUAL);
}
