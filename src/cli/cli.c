#include "cli/cli.h"

#include "base/memory_limit.h"
#include "base/nearest.h"
#include "trace/live/signals.h"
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

bool option_top(void *field, const struct given_option *given, struct error *error)
{
    const char *value = given->value;
    guint64 top = OUTPUT_ALL_ROWS;
    if (g_ascii_strcasecmp(value, "all") != 0 &&
        !g_ascii_string_to_unsigned(value, 10, 1, SIZE_MAX, &top, NULL))
        return error_set_kind(error, ERROR_USAGE,
                              "--top takes a number of rows from 1 up, or all, not '%s'", value);
    *(size_t *)field = top;
    return true;
}

#define OPTIONS struct output
const struct command_option output_option_table[] = {
    FORMAT_OPTION(format),
    {"top", "N", SETS(option_top, top), .help = "print only the first N rows, or `all`"},
    {0},
};
