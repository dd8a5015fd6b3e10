#include "cli/cli.h"

#include "views/render/calls.h"
#include "views/render/report.h"

struct calls_options {
    struct output output;
    const char *function, *path;
};

static bool parse(int argc, char **argv, struct calls_options *options, struct error *error)
{
    if (!cli_parse(&command_calls, argc, argv, options, error))
        return false;
    if (argc - optind > 1)
        return cli_usage_error(&command_calls, error, "calls reads one profile");
    options->path = optind < argc ? argv[optind] : DEFAULT_PROFILE;
    return true;
}

static bool print(const struct calls_options *options, struct profile *profile, struct error *error)
{
    struct call_graph *graph = call_graph_new(profile, options->function, error);
    if (!graph)
        return false;
    render_calls(&options->output, graph);
    if (options->output.format == FORMAT_CSV)
        for (const char *const *warning = graph->run->warnings; *warning; warning++)
            cli_warn("%s%s", warning_prefix(graph->run, warning), *warning);
    call_graph_free(graph);
    return true;
}

static int calls(int argc, char **argv)
{
    struct calls_options options = {.output = output_to(stdout)};
    struct error error;
    if (!parse(argc, argv, &options, &error))
        return cli_fail(&error);
    struct profile *profile = profile_open_for(options.path, options.output.cpu, &error);
    if (!profile)
        return cli_fail(&error);
    bool is_printed =
        cli_check_analysed(profile, "calls", &error) && print(&options, profile, &error);
    profile_close(profile);
    return is_printed ? STATUS_OK : cli_fail(&error);
}

#define OPTIONS struct calls_options
static const struct command_option option_table[] = {
    {"function", "NAME", SETS(option_once, function),
     .help = "show only this one, with its callers and callees"},
    CHOOSE_CPU_OPTION(output.cpu),
    GROUP(output_option_table, output),
    {0},
};

const struct command command_calls = {
    .name = "calls",
    .summary = "show what functions cost with all that they call, and who calls them",
    .usage = "takt calls [OPTION]... [PROFILE]",
    .description =
        "Ranks functions by their cost with all that they call. For those that\n"
        "`takt run --function` selected, it shows how the cycles varied from call to call.\n"
        "PROFILE is by default " DEFAULT_PROFILE ".\n",
    .options = option_table,
    .run = calls,
};
