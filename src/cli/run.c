#include "base/temporary.h"
#include "cli/fatal.h"
#include "cli/native_cpu.h"
#include "cli/run_options.h"
#include "profile/archive.h"
#include "run/session/outcome.h"
#include "trace/command/command_source.h"
#include "trace/file/reader.h"
#include "trace/file/writer.h"
#include "trace/live/script.h"
#include "views/render/side_by_side.h"
#include "views/render/summary.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* What is estimated: one or the other. */
struct subject {
    char *const *command;
    const char *trace;
};

struct destination {
    const char *profile;
    int outcome; /* the descriptor on which libtakt waits, or -1 */
};

struct request {
    struct run_options run;
    struct subject subject;
    struct destination destination;
};

static bool take_outcome(void *field, const struct given_option *given, struct error *error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(given->value, 10, STDERR_FILENO + 1, INT_MAX, &number, NULL) ||
        fcntl((int)number, F_SETFD, FD_CLOEXEC) != 0)
        return cli_usage_error(&command_run, error, "--" RUN_OUTCOME_OPTION " is for libtakt");
    *(int *)field = (int)number;
    return true;
}

static int tell_outcome(int descriptor, bool is_saved, const struct error *error)
{
    struct run_outcome outcome = {.takt_version = TAKT_VERSION, .is_saved = is_saved};
    if (!is_saved)
        outcome.error = *error;
    return write(descriptor, &outcome, sizeof outcome) == sizeof outcome ? STATUS_OK
                                                                         : STATUS_RUN_FAILED;
}

static int library_outcome;

static void tell_library(const struct error *error)
{
    tell_outcome(library_outcome, false, error);
}

static void watch_destination(const struct destination *destination)
{
    fatal_watch_profile(destination->profile);
    library_outcome = destination->outcome;
    if (library_outcome >= 0)
        fatal_set_reporter(tell_library);
}

static void do_nothing(int number)
{
    (void)number;
}

/* A trace whose reader has gone is then an error like any other. The program would inherit an
 * ignored signal, but does not inherit a handler. */
static void survive_closed_pipe(void)
{
    if (signal(SIGPIPE, do_nothing) == SIG_IGN)
        signal(SIGPIPE, SIG_IGN);
}

static bool check_subject(const struct subject *subject, const char *saved_trace,
                          struct error *error)
{
    if (saved_trace && (!saved_trace[0] || g_str_equal(saved_trace, "-")))
        return cli_usage_error(&command_run, error,
                               "--save-trace needs a file or a pipe; stdout is the program's");
    if (subject->trace && subject->command[0])
        return cli_usage_error(&command_run, error, "give --trace or a program, not both");
    return subject->trace || subject->command[0] ||
           cli_usage_error(&command_run, error, "no program to run");
}

static bool parse(int argc, char **argv, struct request *request, struct error *error)
{
    if (!cli_parse(&command_run, argc, argv, request, error))
        return false;
    request->subject.command = argv + optind;
    if (request->destination.outcome >= 0 && optind < argc && !g_str_equal(argv[optind - 1], "--"))
        return cli_usage_error(&command_run, error, "the flag '%s' is no option", argv[optind]);
    return check_subject(&request->subject, request->run.estimate.saved_trace, error);
}

static bool check_program(const struct subject *subject, const char *cpus, struct error *error)
{
    struct launch launch = {0};
    bool is_sound = subject->trace || (script_follow_command(&launch, subject->command, error) &&
                                       native_cpu_check_program(cpus, launch.path, error));
    launch_clear(&launch);
    return is_sound;
}

/* Calibrating takes minutes, so a refusal comes before it. The estimate makes the full check. */
static bool check_before_calibrating(const struct estimate_options *options, const char *profile,
                                     struct error *error)
{
    struct output_file outputs[] = {{profile, &profile_kind, options->forces_outputs},
                                    {options->saved_trace, &trace_kind, options->forces_outputs}};
    return !native_cpu_is_listed(options->cpu) ||
           (output_file_check(&outputs[0], error) &&
            (!options->saved_trace || output_file_check(&outputs[1], error)));
}

static bool estimate_subject(const struct estimate_options *options, const struct subject *subject,
                             const char *path, struct estimate_result *result, struct error *error)
{
    if (options->saved_trace)
        survive_closed_pipe();
    struct trace_source *source =
        subject->trace ? file_source_open(&options->source, subject->trace, error)
                       : command_source_open(&options->source, subject->command, error);
    return estimate_source(source, options, &path, result, error);
}

static bool summarise(const struct estimate_options *options, const char *path, bool is_kept,
                      struct error *error)
{
    struct profile *profile = profile_open(path, error);
    if (!profile)
        return false;
    const char *named = g_str_equal(path, DEFAULT_PROFILE) ? "" : path;
    struct output output = output_to(stderr);
    bool is_printed = render_summary(stderr, profile, is_kept ? named : NULL,
                                     options->source.keeps_values, error) &&
                      render_side_by_side(&output, profile, error);
    profile_close(profile);
    return is_printed;
}

static bool copy_file(const char *from, const struct output_file *to, struct error *error)
{
    g_autofree char *contents = NULL;
    g_autoptr(GError) failure = NULL;
    size_t size;
    if (!g_file_get_contents(from, &contents, &size, &failure))
        return error_set(error, "%s", failure->message);
    return output_file_write(to, contents, size, error);
}

/* The summary is read from the profile, which a device or a pipe would not give back. */
static bool run_into_stream(const struct estimate_options *options, const struct subject *subject,
                            const char *stream, struct estimate_result *result, struct error *error)
{
    struct output_file output = {stream, &profile_kind, options->forces_outputs};
    char *folder = output_file_check(&output, error) ? temporary_folder_new(error) : NULL;
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, DEFAULT_PROFILE, NULL);
    bool is_done = estimate_subject(options, subject, path, result, error) &&
                   summarise(options, path, false, error) && copy_file(path, &output, error);
    temporary_remove(folder);
    return is_done;
}

static bool run_into(const struct estimate_options *options, const struct subject *subject,
                     const char *path, struct estimate_result *result, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return run_into_stream(options, subject, path, result, error);
    return estimate_subject(options, subject, path, result, error) &&
           summarise(options, path, true, error);
}

static int run(int argc, char **argv)
{
    fatal_set_status(STATUS_RUN_FAILED);
    struct request request = {.destination = {DEFAULT_PROFILE, -1}};
    run_options_init(&request.run);
    struct estimate_result result = {0};
    struct error error;
    bool is_parsed = parse(argc, argv, &request, &error);
    watch_destination(&request.destination);
    bool is_done =
        is_parsed && check_program(&request.subject, request.run.estimate.cpu, &error) &&
        check_before_calibrating(&request.run.estimate, request.destination.profile, &error) &&
        native_cpu_resolve_list(&request.run.estimate.cpu, &error) &&
        (request.destination.outcome < 0 ? run_into : estimate_subject)(
            &request.run.estimate, &request.subject, request.destination.profile, &result, &error);
    run_options_clear(&request.run);
    if (request.destination.outcome >= 0)
        return tell_outcome(request.destination.outcome, is_done, &error);
    return is_done ? result.exit_status : cli_fail_run(&error);
}

#define OPTIONS struct request
static const struct command_option option_table[] = {
    {"output", "FILE", STORES(destination.profile), .letter = 'o',
     .help = "the profile; " DEFAULT_PROFILE " by default"},
    {"save-trace", "FILE", STORES(run.estimate.saved_trace),
     .help = "also write all that ran to a file or a pipe"},
    {"trace", "FILE", STORES(subject.trace),
     .help = "replay a trace, and run no program; - is stdin"},
    GROUP(run_option_table, run),
    {RUN_OUTCOME_OPTION, "FD", SETS(take_outcome, destination.outcome), .help = NULL},
    {0},
};

const struct command command_run = {
    .name = "run",
    .summary = "run a program, and estimate its cycles",
    .usage = "takt run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
             "takt run [OPTION]... --trace FILE",
    .description =
        "Runs a Linux program under a tracer, times it on a model of a CPU, saves a profile, and\n"
        "prints a summary on stderr. The program may be for x86-64, i386, AArch64, Arm, MIPS,\n"
        "ppc64le, riscv64 or s390x. It keeps its stdin, stdout, stderr and exit status. 125\n"
        "means that takt failed, 126 that the program cannot run, and 127 that it was not found.\n"
        "With --cpu A,B,C the program runs once, and is timed on each CPU.\n",
    .options = option_table,
    .operands = OPERANDS_END_OPTIONS,
    .run = run,
};
