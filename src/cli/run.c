#include "base/atomic_file.h"
#include "cli/native_cpu.h"
#include "cli/run_options.h"
#include "record/script.h"
#include "render/side_by_side.h"
#include "render/summary.h"

#include <sys/stat.h>
#include <unistd.h>

static bool parse(int argc, char **argv, struct run_options *options, const char **profile,
                  struct error *error)
{
    static const struct option known[] = {
        RUN_OPTIONS, {"output", required_argument, NULL, 'o'}, {0}};
    int option;
    while ((option = cli_next_option(&command_run, argc, argv, "+o:", known, error)) !=
           OPTION_END) {
        if (option == 'o')
            *profile = optarg;
        else if (!run_options_apply(options, option, optarg, error))
            return false;
    }
    return optind < argc || cli_usage_error(&command_run, error, "no program to run");
}

static bool summarise(const struct estimate_options *options, const char *path, bool is_kept,
                      struct error *error)
{
    struct profile *profile = profile_open(path, error);
    if (!profile)
        return false;
    const char *named = g_str_equal(path, DEFAULT_PROFILE) ? "" : path;
    struct output output = output_to(stderr);
    bool is_printed =
        render_summary(stderr, profile, is_kept ? named : NULL, options->keeps_values, error) &&
        render_side_by_side(&output, profile, error);
    profile_close(profile);
    return is_printed;
}

static bool copy_file(const char *from, const char *to, struct error *error)
{
    g_autofree char *contents = NULL;
    g_autoptr(GError) failure = NULL;
    size_t size;
    if (!g_file_get_contents(from, &contents, &size, &failure))
        return error_set(error, "%s", failure->message);
    return atomic_file_write(to, contents, size, error);
}

/* The summary is read from the profile, which a device or a pipe would not give back. */
static bool run_into_stream(const struct estimate_options *options, char *const *command,
                            const char *stream, struct estimate_result *result, struct error *error)
{
    if (!atomic_file_can_write(stream, error))
        return false;
    g_autofree char *path = NULL;
    g_autoptr(GError) failure = NULL;
    int descriptor = g_file_open_tmp("takt-XXXXXX.profile", &path, &failure);
    if (descriptor < 0)
        return error_set(error, "%s", failure->message);
    close(descriptor);
    bool is_done = estimate_program(options, command, path, result, error) &&
                   summarise(options, path, false, error) && copy_file(path, stream, error);
    unlink(path);
    return is_done;
}

static bool run_into(const struct estimate_options *options, char *const *command, const char *path,
                     struct estimate_result *result, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return run_into_stream(options, command, path, result, error);
    return estimate_program(options, command, path, result, error) &&
           summarise(options, path, true, error);
}

static int run(int argc, char **argv)
{
    struct run_options options;
    run_options_init(&options);
    const char *profile = DEFAULT_PROFILE;
    struct estimate_result result = {0};
    struct launch launch = {0};
    struct error error;
    bool is_done = parse(argc, argv, &options, &profile, &error) &&
                   script_follow_command(&launch, argv + optind, &error) &&
                   native_cpu_check_program(options.estimate.cpu, launch.path, &error) &&
                   native_cpu_resolve_list(&options.estimate.cpu, &error) &&
                   run_into(&options.estimate, argv + optind, profile, &result, &error);
    launch_clear(&launch);
    run_options_clear(&options);
    return is_done ? result.exit_status : cli_fail_run(&error);
}

const struct command command_run = {
    .name = "run",
    .summary = "run a program, and estimate its cycles",
    .help =
        "usage: takt run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
        "\n"
        "Runs a Linux program under QEMU, times it on a model of a CPU, saves a profile, and\n"
        "prints a summary on stderr. The program may be for x86-64, i386, AArch64, Arm, MIPS,\n"
        "ppc64le, riscv64 or s390x. It keeps its stdin, stdout, stderr and exit status. 125\n"
        "means that takt failed, 126 that the program cannot run, and 127 that it was not found.\n"
        "With --cpu A,B,C the program runs once, and is timed on each CPU.\n"
        "\n"
        "  -o, --output FILE  the profile; " DEFAULT_PROFILE " by default\n" RUN_OPTIONS_HELP,
    .run = run,
};
