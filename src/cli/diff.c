#include "cli/diff_options.h"

static bool parse(int argc, char **argv, struct diff_options *options, struct error *error)
{
    static const struct option known[] = {CHOOSE_CPU_OPTION, DIFF_OPTIONS, {0}};
    int option;
    while ((option = cli_next_option(&command_diff, argc, argv, "", known, error)) != OPTION_END)
        if (!diff_options_apply(options, option, optarg, error))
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

const struct command command_diff = {
    .name = "diff",
    .summary = "show what changed between profiles",
    .help = "usage: takt diff [OPTIONS] BASE NEW...\n"
            "\n"
            "Compares each NEW profile with BASE: the total, then the causes and the functions\n"
            "that moved. Functions are recognised across rebuilds.\n"
            "\n" CHOOSE_CPU_HELP DIFF_OPTIONS_HELP "\n"
            "METRIC is one of instructions, cycles, uops, branches, mispredicts, loads, stores,\n"
            "l1d_misses, l1i_misses, llc_misses, syscalls and unmodelled_instructions.\n",
    .run = diff,
};
