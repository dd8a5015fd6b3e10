#include "cli/run_options.h"

#include <unistd.h>

static void publish_functions(struct run_options *options)
{
    g_ptr_array_add(options->functions, NULL);
    options->estimate.selection.functions = (const char *const *)options->functions->pdata;
}

void run_options_init(struct run_options *options)
{
    *options = (struct run_options){.estimate = {.input = STDIN_FILENO, .output = STDOUT_FILENO},
                                    .functions = g_ptr_array_new()};
    publish_functions(options);
}

void run_options_clear(struct run_options *options)
{
    g_ptr_array_unref(options->functions);
}

static void add_function(struct run_options *options, const char *name)
{
    if (g_strv_contains(options->estimate.selection.functions, name))
        return;
    options->functions->pdata[options->functions->len - 1] = (char *)name;
    publish_functions(options);
}

bool run_options_parse_clock(const char *text, double *ghz, struct error *error)
{
    static const struct {
        const char *name;
        double in_ghz;
    } units[] = {{"", 1},       {"G", 1},      {"GHz", 1},  {"M", 1e-3},
                 {"MHz", 1e-3}, {"kHz", 1e-6}, {"Hz", 1e-9}};
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    unit += *unit == ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        *ghz = number * units[i].in_ghz;
        if (g_ascii_strcasecmp(unit, units[i].name) == 0 && *ghz >= 0.001 && *ghz <= 20)
            return true;
    }
    error_set_kind(error, ERROR_USAGE, "--clock '%s' is not a rate from 1 MHz to 20 GHz", text);
    return error_advise(error, "give it as 3.2GHz or 800MHz; a bare number is in GHz");
}

static bool parse_count(const char *option, const char *text, uint64_t *count, struct error *error)
{
    return g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, count, NULL) ||
           error_set_kind(error, ERROR_USAGE, "%s '%s' is not a whole number above 0", option,
                          text);
}

bool run_options_apply(struct run_options *options, int option, const char *value,
                       struct error *error)
{
    struct estimate_options *estimate = &options->estimate;
    switch (option) {
    case OPTION_CPU:
        estimate->cpu = value;
        return true;
    case OPTION_ENGINE: {
        int chosen = cli_choose("--engine", value, engine_names, error);
        estimate->engine = (enum engine_kind)MAX(chosen, 0);
        return chosen >= 0;
    }
    case OPTION_FUNCTION:
        add_function(options, value);
        return true;
    case OPTION_ONLY_MAIN:
        estimate->selection.only_main = true;
        return true;
    case OPTION_VALUES:
        estimate->keeps_values = true;
        return true;
    case OPTION_MAX_DISTINCT:
        return parse_count("--max-distinct", value, &estimate->most_distinct, error);
    case OPTION_MAX_SEQUENCE:
        return parse_count("--max-sequence", value, &estimate->most_sequence, error);
    case OPTION_NO_CALLS:
        estimate->drops_calls = true;
        return true;
    case OPTION_CLOCK:
        return run_options_parse_clock(value, &estimate->clock_ghz, error);
    case OPTION_GUEST_CPU:
        estimate->guest_cpu = value;
        return true;
    case OPTION_SYSROOT:
        estimate->sysroot = value;
        return true;
    case OPTION_QEMU:
        estimate->qemu = value;
        return true;
    default:
        return false;
    }
}
