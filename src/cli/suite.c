#include "views/render/suite.h"
#include "cli/diff_options.h"
#include "cli/fatal.h"
#include "cli/suite_prepare.h"
#include "tools/suite/backend.h"
#include "tools/suite/settle.h"
#include "tools/suite/strangers.h"
#include "tools/suite/worker.h"
#include "views/export/kinds.h"
#include "views/export/suite_page.h"

#include <unistd.h>

#define DEFAULT_DIRECTORY "takt-suite"
#define PAGE "index.html"

enum {
    OPTION_BASELINE = OPTION_FIRST_OF_COMMAND,
    OPTION_SSH,
    OPTION_SLURM,
    OPTION_ARRAY_SIZE,
    OPTION_BACKEND,
    OPTION_RUN_JOB,
    OPTION_FORCE,
};

struct options {
    struct diff_options diff;
    struct backend backend;
    const char *file, *directory, *baseline, *job;
    bool is_forced;
};

static bool choose_backend(struct backend *backend, enum backend_kind kind, struct error *error)
{
    if (backend->kind != BACKEND_LOCAL)
        return cli_usage_error(&command_suite, error, "give one --ssh or one --slurm");
    backend->kind = kind;
    return true;
}

static bool read_count(const char *option, unsigned *count, struct error *error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(optarg, 10, 1, INT32_MAX, &number, NULL))
        return error_set_kind(error, ERROR_USAGE, "%s '%s' is not a whole number above 0", option,
                              optarg);
    *count = (unsigned)number;
    return true;
}

static bool apply(struct options *options, int option, struct error *error)
{
    switch (option) {
    case 'o':
        options->directory = optarg;
        return true;
    case 'j':
        return read_count("--jobs", &options->backend.jobs, error);
    case OPTION_ARRAY_SIZE:
        return read_count("--array-size", &options->backend.array_size, error);
    case OPTION_BASELINE:
        options->baseline = optarg;
        return true;
    case OPTION_SSH:
        options->backend.hosts = optarg;
        return choose_backend(&options->backend, BACKEND_SSH, error);
    case OPTION_SLURM:
        return choose_backend(&options->backend, BACKEND_SLURM, error);
    case OPTION_BACKEND:
        g_ptr_array_add(options->backend.options, optarg);
        return true;
    case OPTION_FORCE:
        options->is_forced = true;
        return true;
    case OPTION_RUN_JOB:
        options->job = optarg;
        return true;
    default:
        return diff_options_apply(&options->diff, option, optarg, error);
    }
}

static bool parse(int argc, char **argv, struct options *options, struct error *error)
{
    const struct command *command = &command_suite;
    int option;
    while ((option = cli_next_option(command, argc, argv, error)) != OPTION_END)
        if (!apply(options, option, error))
            return false;
    options->file = argv[optind];
    if (!options->job && argc - optind != 1)
        return cli_usage_error(command, error, "suite needs one suite file");
    if (options->diff.limits->len && !options->baseline)
        return cli_usage_error(command, error, "--limit needs a --baseline");
    if (options->backend.options->len && options->backend.kind == BACKEND_LOCAL)
        return cli_usage_error(command, error, "--backend-option needs --ssh or --slurm");
    if (options->backend.array_size && options->backend.kind != BACKEND_SLURM)
        return cli_usage_error(command, error, "--array-size needs --slurm");
    return true;
}

static void show_progress(size_t finished, size_t count)
{
    (void)fputs("\r\033[K", stderr);
    if (finished < count)
        fprintf(stderr, "takt: %zu of %zu jobs", finished, count);
}

/* Says why on stderr too, as a CI job often sends stdout to a file. */
static int conclude(const struct suite_results *results)
{
    if (!results->failed && !results->unjudged && !results->exceeded)
        return STATUS_OK;
    g_autofree char *answer = describe_suite(results);
    struct error error;
    error_set(&error, "%s", answer);
    cli_fail(&error);
    return results->failed || results->unjudged ? STATUS_ERROR : STATUS_LIMIT_EXCEEDED;
}

static int carry_out(const struct options *options, const struct suite *suite,
                     const struct suite_plan *plan)
{
    size_t reused = suite->job_count - plan->pending->len;
    if (reused)
        fprintf(stderr, "takt: %zu of %zu jobs are up to date\n", reused, suite->job_count);
    struct error error;
    if (!backend_run(&options->backend, plan, &error))
        cli_fail(&error); /* the results tell which jobs that cost */
    size_t ran = plan->pending->len - suite_settle(suite, plan);
    struct suite_results *results =
        suite_results_new(suite, options->directory, options->baseline, options->diff.limits);
    render_suite(&options->diff.output, results, ran);
    g_autofree char *page = g_build_filename(options->directory, PAGE, NULL);
    struct output_file output = {page, &suite_page_kind, options->is_forced};
    bool is_saved = suite_page_save(&output, results, &error);
    if (is_saved && options->diff.output.format == FORMAT_TEXT) {
        output_gap(&options->diff.output);
        output_line(&options->diff.output, STYLE_FAINT, "page: %s", page);
    }
    (void)fflush(stdout);
    int status = is_saved ? conclude(results) : cli_fail(&error);
    suite_results_free(results);
    return status;
}

static bool check_outputs(const struct options *options, const struct suite *suite,
                          struct error *error)
{
    g_autofree char *path = g_build_filename(options->directory, PAGE, NULL);
    struct output_file page = {path, &suite_page_kind, options->is_forced};
    return output_file_spares(&page, options->file, "the suite file", error) &&
           output_file_may_replace(&page, error) &&
           (options->is_forced || suite_spares_strangers(suite, options->directory, error));
}

static int run_file(const struct options *options)
{
    struct error error;
    struct suite *suite = suite_read(options->file, &error);
    bool is_ready = suite && check_outputs(options, suite, &error) &&
                    (!options->baseline ||
                     suite_check_baseline(options->baseline, options->directory, &error)) &&
                    suite_prepare(suite, options->file, &error);
    struct suite_plan *plan = is_ready ? suite_plan_new(suite, options->directory, &error) : NULL;
    int status = plan ? carry_out(options, suite, plan) : cli_fail(&error);
    suite_plan_free(plan);
    suite_free(suite);
    return status;
}

static int run_job(const char *takt, const char *folder)
{
    fatal_keep_interruption_quiet(); /* the suite tells of it, once */
    struct error error;
    if (g_str_equal(folder, RUN_JOB_TICKET))
        return suite_work_remotely(takt, &error) ? STATUS_OK : cli_fail(&error);
    g_autofree char *absolute =
        g_path_is_absolute(folder) ? g_strdup(folder) : g_canonicalize_filename(folder, NULL);
    return suite_work(takt, absolute, &error) ? STATUS_OK : cli_fail(&error);
}

static int run(int argc, char **argv)
{
    g_autofree char *takt = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(GPtrArray) backend_options = g_ptr_array_new();
    struct options options = {
        .backend = {.takt = takt,
                    .options = backend_options,
                    .progress = isatty(STDERR_FILENO) ? show_progress : NULL},
        .directory = DEFAULT_DIRECTORY,
    };
    diff_options_init(&options.diff);
    struct error error;
    int status;
    if (!parse(argc, argv, &options, &error) ||
        !(takt || error_set(&error, "cannot find takt itself: /proc is not mounted")))
        status = cli_fail(&error);
    else
        status = options.job ? run_job(takt, options.job) : run_file(&options);
    diff_options_clear(&options.diff);
    return status;
}

static const struct command_option option_table[] = {
    {"output", 'o', "DIR", .help = "for the results; " DEFAULT_DIRECTORY " by default"},
    FORCE_OPTION(OPTION_FORCE),
    {"jobs", 'j', "N", .help = "how many run at once, on each SSH host; one a core by default"},
    {"baseline", OPTION_BASELINE, "DIR", .help = "an earlier run's results, to compare with"},
    {"ssh", OPTION_SSH, "HOST,...",
     .help = "run through GNU parallel, on hosts that share these files"},
    {"slurm", OPTION_SLURM, .help = "run as a Slurm job array, on nodes that share these files"},
    {"array-size", OPTION_ARRAY_SIZE, "N", .help = "the most tasks in that array; 1000 by default"},
    {"backend-option", OPTION_BACKEND, "WORD",
     .help = "pass WORD to parallel or sbatch; may be repeated"},
    {RUN_JOB_OPTION, OPTION_RUN_JOB, "FOLDER",
     .help = "run one prepared job, as each backend does"},
    {.group = diff_option_table},
    {.group = output_option_table},
    {0},
};

const struct command command_suite = {
    .name = "suite",
    .summary = "run many commands, inputs and CPUs, and compare with a baseline",
    .usage = "takt suite [OPTION]... SUITE_FILE",
    .description =
        "Runs each command of the file on each of its inputs and CPUs, prints one table, and\n"
        "writes DIR/" PAGE ". Jobs that are up to date in DIR do not run again.\n"
        "\n"
        "  {\"schema_version\": 1, \"cpus\": [\"skylake\", \"znver3\"], \"commands\": [\n"
        "    {\"name\": \"sort\", \"command\": [\"sort\", \"{input}\"], \"inputs\": [\"a\", "
        "\"b\"]}]}\n"
        "\n"
        "The suite and each command may have cpus, options (of `takt run`) and hermetic (true\n"
        "by default). A command may also have stdin, files (that it reads) and exit_status.\n",
    .options = option_table,
    .run = run,
};
