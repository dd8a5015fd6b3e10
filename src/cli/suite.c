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

struct options {
    struct diff_options diff;
    struct backend backend;
    const char *file, *directory, *baseline, *job;
    bool is_forced;
};

static bool choose_backend(void *field, const struct given_option *given, struct error *error)
{
    struct backend *backend = field;
    if (backend->kind != BACKEND_LOCAL)
        return cli_usage_error(&command_suite, error, "give one --ssh or one --slurm");
    backend->kind = given->option->detail;
    backend->hosts = given->value;
    return true;
}

static bool parse(int argc, char **argv, struct options *options, struct error *error)
{
    const struct command *command = &command_suite;
    if (!cli_parse(command, argc, argv, options, error))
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

#define OPTIONS struct options
static const struct command_option option_table[] = {
    {"output", "DIR", STORES(directory), .letter = 'o',
     .help = "for the results; " DEFAULT_DIRECTORY " by default"},
    FORCE_OPTION(is_forced),
    {"jobs", "N", STORES(backend.jobs), .letter = 'j',
     .help = "how many run at once, on each SSH host; one a core by default"},
    {"baseline", "DIR", STORES(baseline), .help = "an earlier run's results, to compare with"},
    {"ssh", "HOST,...", SETS(choose_backend, backend), .detail = BACKEND_SSH,
     .help = "run through GNU parallel, on hosts that share these files"},
    {"slurm", NULL, SETS(choose_backend, backend), .detail = BACKEND_SLURM,
     .help = "run as a Slurm job array, on nodes that share these files"},
    {"array-size", "N", STORES(backend.array_size),
     .help = "the most tasks in that array; 1000 by default"},
    {"backend-option", "WORD", STORES(backend.options),
     .help = "pass WORD to parallel or sbatch; may be repeated"},
    {RUN_JOB_OPTION, "FOLDER", STORES(job), .help = "run one prepared job, as each backend does"},
    GROUP(diff_option_table, diff),
    GROUP(output_option_table, diff.output),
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
