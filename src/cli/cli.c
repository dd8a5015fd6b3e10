#include "cli/cli.h"

#include "base/memory_limit.h"
#include "base/nearest.h"
#include "cli/help.h"
#include "trace/qemu/signals.h"
#include "views/render/text.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

static void print_message(const char *prefix, const char *message)
{
    g_autofree char *printable = text_printable(message);
    fprintf(stderr, "%s%s\n", prefix, printable);
}

int cli_fail(const struct error *error)
{
    fflush(stdout);
    print_message("takt: ", error->message);
    struct error advised = *error;
    if (error_is_out_of_memory(error) && memory_limit_is_set())
        memory_limit_advise(advised.advice, sizeof advised.advice);
    if (advised.advice[0])
        print_message("      ", advised.advice);
    return error->kind == ERROR_USAGE ? STATUS_USAGE : STATUS_ERROR;
}

int cli_fail_run(const struct error *error)
{
    cli_fail(error);
    if (signals_interruption())
        return STATUS_SIGNALLED + signals_interruption();
    switch (error->kind) {
    case ERROR_PROGRAM_NOT_FOUND:
        return STATUS_NOT_FOUND;
    case ERROR_PROGRAM_CANNOT_RUN:
        return STATUS_CANNOT_RUN;
    default:
        return STATUS_RUN_FAILED;
    }
}

void cli_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print_message("takt: warning: ", message);
}

bool cli_usage_error(const struct command *command, struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set_kind(error, ERROR_USAGE, "%s", message);
    return error_advise(error, "see `takt help %s`", command->name);
}

int cli_finish(int status)
{
    int cause = fflush(stdout) == 0 ? 0 : errno;
    if (!ferror(stdout))
        return status;
    fprintf(stderr, "takt: cannot write to standard output%s%s\n", cause ? ": " : "",
            cause ? strerror(cause) : "");
    return STATUS_ERROR;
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

int cli_next_option(const struct command *command, int argc, char **argv, struct error *error)
{
    static const char *const modes[] = {
        [OPERANDS_LAST] = ":h", [OPERANDS_END_OPTIONS] = "+:h", [OPERANDS_IN_PLACE] = "-:h"};
    g_autoptr(GPtrArray) known = command_options(command);
    g_autoptr(GString) letters = g_string_new(modes[command->operands]);
    g_autofree struct option *all = g_new0(struct option, known->len + 2);
    size_t count = 0;
    for (guint i = 0; i < known->len; i++) {
        const struct command_option *entry = known->pdata[i];
        if (entry->name)
            all[count++] = (struct option){entry->name, entry->value != NULL, NULL, entry->id};
        if (option_has_letter(entry))
            g_string_append_printf(letters, "%c%s", entry->id, entry->value ? ":" : "");
    }
    all[count] = (struct option){"help", no_argument, NULL, 'h'};

    int first = optind;
    int option = getopt_long(argc, argv, letters->str, all, NULL);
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
    return OPTION_INVALID;
}

int cli_choose(const char *option, const char *value, const char *const *choices,
               struct error *error)
{
    struct nearest nearest = {.typed = value};
    g_autoptr(GString) list = g_string_new(choices[0]);
    for (int i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(value, choices[i]) == 0)
            return i;
        nearest_offer(&nearest, choices[i]);
        if (i > 0)
            g_string_append_printf(list, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
    }
    error_set_kind(error, ERROR_USAGE, "%s takes %s, not '%s'", option, list->str, value);
    if (nearest.best)
        error_advise(error, "did you mean %s?", nearest.best);
    return -1;
}

bool cli_check_analysed(const struct profile *profile, const char *analysis, struct error *error)
{
    const struct profile_run *run = profile_run(profile);
    const struct profile_cpu *analysed = profile_analysed_cpu(run);
    if (analysed == run->cpus)
        return true;
    error_set(error, "a run records %s only for its first CPU, here %s", analysis, analysed->name);
    return error_advise(error, "leave out --cpu, or run again with %s first", run->cpus->name);
}

const char *const format_names[] = {[FORMAT_TEXT] = "text",
                                    [FORMAT_JSON] = "json",
                                    [FORMAT_CSV] = "csv",
                                    [FORMAT_MARKDOWN] = "markdown",
                                    NULL};

const struct command_option output_option_table[] = {
    FORMAT_OPTION,
    {"top", OPTION_TOP, "N", .help = "print only the first N rows, or `all`"},
    {0},
};

static bool set_format(struct output *output, const char *value, struct error *error)
{
    int format = cli_choose("--format", value, format_names, error);
    if (format < 0)
        return false;
    output->format = (enum format)format;
    return true;
}

static bool set_top(struct output *output, const char *value, struct error *error)
{
    guint64 top = OUTPUT_ALL_ROWS;
    if (g_ascii_strcasecmp(value, "all") != 0 &&
        !g_ascii_string_to_unsigned(value, 10, 1, SIZE_MAX, &top, NULL))
        return error_set_kind(error, ERROR_USAGE,
                              "--top takes a number of rows from 1 up, or all, not '%s'", value);
    output->top = top;
    return true;
}

bool cli_output_option(struct output *output, int option, const char *value, struct error *error)
{
    switch (option) {
    case OPTION_FORMAT:
        return set_format(output, value, error);
    case OPTION_TOP:
        return set_top(output, value, error);
    case OPTION_CHOOSE_CPU:
        output->cpu = value;
        return true;
    default:
        return false;
    }
}
