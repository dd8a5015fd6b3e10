#include "cli/cli.h"

#include "views/render/why.h"

struct why_options {
    struct output output;
    const char *function, *path;
    bool shows_timeline;
};

static bool parse(int argc, char **argv, struct why_options *options, struct error *error)
{
    if (!cli_parse(&command_why, argc, argv, options, error))
        return false;
    if (options->function && options->shows_timeline)
        return cli_usage_error(&command_why, error,
                               "for a function's timeline, give --function to `takt run`");
    if (optind < argc)
        options->path = argv[optind];
    return argc - optind <= 1 || cli_usage_error(&command_why, error, "why reads one profile");
}

static bool print(const struct why_options *options, struct why *why, struct error *error)
{
    if (options->shows_timeline && !cli_check_analysed(why->profile, "a timeline", error))
        return false;
    g_autoptr(GArray) rows = options->shows_timeline ? why_timeline(why, error)
                                                     : why_loops(why, options->function, error);
    if (!rows)
        return false;
    if (options->shows_timeline) {
        render_why_timeline(&options->output, why, rows);
    } else {
        g_autoptr(GArray) kernel = why_kernel(why, options->function, error);
        g_autoptr(GArray) sharing = kernel ? why_sharing(why, options->function, error) : NULL;
        if (!sharing)
            return false;
        render_why_loops(&options->output, why, rows, kernel, sharing);
    }
    /* CSV holds rows and nothing else. */
    if (options->output.format == FORMAT_CSV)
        for (char **warning = (char **)why->warnings->pdata; *warning; warning++)
            cli_warn("%s", *warning);
    return true;
}

static int run(int argc, char **argv)
{
    struct why_options options = {.output = output_to(stdout), .path = DEFAULT_PROFILE};
    struct error error;
    struct profile *profile = parse(argc, argv, &options, &error)
                                  ? profile_open_for(options.path, options.output.cpu, &error)
                                  : NULL;
    if (!profile)
        return cli_fail(&error);
    struct why *why = why_new(profile, &error);
    bool is_printed = why && print(&options, why, &error);
    why_free(why);
    profile_close(profile);
    return is_printed ? STATUS_OK : cli_fail(&error);
}

#define OPTIONS struct why_options
static const struct command_option option_table[] = {
    {"function", "NAME", SETS(option_once, function),
     .help = "only the loops that hold its code, inlined or not, and what it and its callees ask "
             "of the kernel"},
    {"timeline", NULL, STORES(shows_timeline),
     .help = "draw the window that `takt run --timeline` kept"},
    CHOOSE_CPU_OPTION(output.cpu),
    GROUP(output_option_table, output),
    {0},
};

const struct command command_why = {
    .name = "why",
    .summary = "say what limits a profile's hottest loops",
    .usage = "takt why [OPTION]... [PROFILE]",
    .description =
        "For each of the hottest loops, gives its cycles per iteration, and the dependence chain,\n"
        "port, branch or load that limits it. It also names the system calls and page faults that\n"
        "take a notable share, and the cache lines that threads fight over.\n"
        "PROFILE is " DEFAULT_PROFILE " by default.\n"
        "To see what a cause costs, try `takt compare --what-if perfect 'COMMAND'`.\n",
    .options = option_table,
    .run = run,
};
