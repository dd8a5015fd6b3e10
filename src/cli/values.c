#include "cli/cli.h"

#include "views/render/values.h"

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

static bool parse_cycles(void *field, const struct given_option *given, struct error *error)
{
    struct values_query *query = field;
    const char *text = given->value;
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    query->has_cycles = true;
    return (ends[0] && parse_cycle(ends[0], &query->first_cycle) &&
            parse_cycle(ends[ends[1] != NULL], &query->last_cycle) &&
            query->first_cycle <= query->last_cycle) ||
           cli_usage_error(&command_values, error,
                           "--cycles '%s' is not a rising range such as 1000-1200", text);
}

static bool parse(int argc, char **argv, struct values_options *options, struct error *error)
{
    if (!cli_parse(&command_values, argc, argv, options, error))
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

#define OPTIONS struct values_options
static const struct command_option option_table[] = {
    {"function", "NAME", SETS(option_once, query.function),
     .help = "only this function's instructions, inlined or not"},
    {"constant", NULL, STORES(query.only_constant),
     .help = "only instructions that always gave the same result"},
    {"each", "ID", SETS(option_once, query.id),
     .help = "one instruction's results in order, each with its cycle"},
    {"cycles", "A-B", SETS(parse_cycles, query),
     .help = "the results produced in these cycles, both included"},
    CHOOSE_CPU_OPTION(output.cpu),
    GROUP(output_option_table, output),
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
