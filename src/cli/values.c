#include "cli/cli.h"

#include "views/render/values.h"

enum {
    OPTION_IN_FUNCTION = OPTION_FIRST_OF_COMMAND,
    OPTION_CONSTANT,
    OPTION_EACH,
    OPTION_CYCLES,
};

struct values_options {
    struct output output;
    struct values_query query;
    const char *path;
};

/* Cycles are printed with commas, so they may be pasted with them. */
static bool parse_cycle(const char *text, uint64_t *cycle)
{
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, ",", "", 0);
    return g_ascii_string_to_unsigned(digits->str, 10, 0, UINT64_MAX, cycle, NULL);
}

static bool parse_cycles(const char *text, struct values_query *query, struct error *error)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    query->has_cycles = true;
    return (ends[0] && parse_cycle(ends[0], &query->first_cycle) &&
            parse_cycle(ends[ends[1] != NULL], &query->last_cycle) &&
            query->first_cycle <= query->last_cycle) ||
           cli_usage_error(&command_values, error,
                           "--cycles '%s' is not a rising range such as 1000-1200", text);
}

static bool set_once(const char **value, const char *option, struct error *error)
{
    if (*value)
        return cli_usage_error(&command_values, error, "%s can be given only once", option);
    *value = optarg;
    return true;
}

static bool apply(struct values_options *options, int option, struct error *error)
{
    switch (option) {
    case OPTION_IN_FUNCTION:
        return set_once(&options->query.function, "--function", error);
    case OPTION_CONSTANT:
        options->query.only_constant = true;
        return true;
    case OPTION_EACH:
        return set_once(&options->query.id, "--each", error);
    case OPTION_CYCLES:
        return parse_cycles(optarg, &options->query, error);
    default:
        return cli_output_option(&options->output, option, optarg, error);
    }
}

static bool parse(int argc, char **argv, struct values_options *options, struct error *error)
{
    int option;
    while ((option = cli_next_option(&command_values, argc, argv, error)) != OPTION_END)
        if (!apply(options, option, error))
            return false;
    if (argc - optind > 1)
        return cli_usage_error(&command_values, error, "values reads one profile");
    options->path = optind < argc ? argv[optind] : DEFAULT_PROFILE;
    return true;
}

static bool print(const struct values_options *options, struct profile *profile,
                  struct error *error)
{
    if ((options->query.id || options->query.has_cycles) &&
        !cli_check_analysed(profile, "the cycles of values", error))
        return false;
    struct values_report *values = values_report_new(profile, &options->query, error);
    if (!values)
        return false;
    render_values(&options->output, values);
    g_autoptr(GPtrArray) warnings = values_warnings(values);
    for (unsigned i = 0; options->output.format == FORMAT_CSV && i < warnings->len; i++)
        cli_warn("%s", (const char *)warnings->pdata[i]);
    values_report_free(values);
    return true;
}

static int run(int argc, char **argv)
{
    struct values_options options = {.output = output_to(stdout)};
    struct error error;
    if (!parse(argc, argv, &options, &error))
        return cli_fail(&error);
    struct profile *profile = profile_open_for(options.path, options.output.cpu, &error);
    if (!profile)
        return cli_fail(&error);
    bool is_printed = print(&options, profile, &error);
    profile_close(profile);
    return is_printed ? STATUS_OK : cli_fail(&error);
}

static const struct command_option option_table[] = {
    {"function", OPTION_IN_FUNCTION, "NAME",
     .help = "only this function's instructions, inlined or not"},
    {"constant", OPTION_CONSTANT, .help = "only instructions that always gave the same result"},
    {"each", OPTION_EACH, "ID", .help = "one instruction's results in order, each with its cycle"},
    {"cycles", OPTION_CYCLES, "A-B", .help = "the results produced in these cycles, both included"},
    CHOOSE_CPU_OPTION,
    {.group = output_option_table},
    {0},
};

const struct command command_values = {
    .name = "values",
    .summary = "show what each instruction computed, and which work was redundant",
    .usage = "takt values [OPTION]... [PROFILE]",
    .description =
        "Lists each instruction's results, and ranks source lines by the executions that only\n"
        "repeated a constant. PROFILE is what `takt run --values` wrote, by "
        "default\n" DEFAULT_PROFILE ".\n"
        "\n"
        "By default a run counts 1024 distinct results for each instruction, and keeps its first\n"
        "million in order. `takt run --max-distinct N --max-sequence N` raises these.\n",
    .options = option_table,
    .run = run,
};
