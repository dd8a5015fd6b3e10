#include "cli/diff_options.h"

static bool parse(int argc, char **argv, struct diff_options *options, struct error *error)
{
    if (!cli_parse(&command_diff, argc, argv, options, error))
        return false;
    if (argc - optind < 2)
        return cli_usage_error(&command_diff, error, "diff needs two profiles, BASE and NEW");
    return true;
}

static int diff(int argc, char **argv)
{
    struct diff_options options;
    struct error error;
    diff_options_init(&options);
    int status;
    if (parse(argc, argv, &options, &error)) {
        const char *const *paths = (const char *const *)argv + optind;
        status = diff_options_print(&options, paths, paths, argc - optind);
    } else {
        status = cli_fail(&error);
    }
    diff_options_clear(&options);
    return status;
}

#define OPTIONS struct diff_options
static const struct command_option option_table[] = {
    CHOOSE_CPU_OPTION(output.cpu),
    {.group = diff_option_table},
    GROUP(output_option_table, output),
    {0},
};

#define METRIC_HELP(id, name, origin, heading, description) "- `" #name "`: " description "\n"

const struct command command_diff = {
    .name = "diff",
    .summary = "show what changed between profiles",
    .usage = "takt diff [OPTION]... BASE NEW...",
    .description =
        "Compares each NEW profile with BASE: the total, then the causes and the functions\n"
        "that moved. Functions are recognised across rebuilds.\n"
        "\n"
        "METRIC is one of:\n"
        "\n" METRICS(METRIC_HELP),
    .options = option_table,
    .run = diff,
};
