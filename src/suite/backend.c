#include "suite/backend.h"

#include "base/atomic_file.h"
#include "suite/spawn.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_ARRAY_TASKS = 1000 /* within Slurm's default MaxArraySize */
};

static bool start_worker(const struct backend *backend, const char *folder, struct error *error)
{
    static const char option[] = "--" RUN_JOB_OPTION;
    const char *words[] = {backend->takt, "suite", option, folder, NULL};
    return spawn_start(&(struct spawn){words, NULL, -1, -1, -1, SIGKILL}, error) >= 0;
}

static bool run_here(const struct backend *backend, const GPtrArray *folders, struct error *error)
{
    size_t most = backend->jobs ? backend->jobs : g_get_num_processors();
    size_t started = 0, finished = 0;
    bool can_start = true;
    do {
        if (backend->progress)
            backend->progress(finished, folders->len);
        while (can_start && started < folders->len && started - finished < most) {
            can_start = start_worker(backend, folders->pdata[started], error);
            started += can_start;
        }
    } while (TEMP_FAILURE_RETRY(wait(NULL)) > 0 && ++finished);
    return can_start;
}

static bool write_file(const struct suite_plan *plan, const char *name, const GString *text,
                       struct error *error)
{
    g_autofree char *path = g_build_filename(plan->directory, name, NULL);
    return atomic_file_write(path, text->str, text->len, error);
}

static void add_options(GStrvBuilder *words, const struct backend *backend)
{
    for (size_t i = 0; i < backend->options->len; i++)
        g_strv_builder_add(words, backend->options->pdata[i]);
}

/* The tool's stdout goes to stderr, as takt's is for the table. */
static bool hand_over(const char *tool, const char *package, GStrvBuilder *builder,
                      struct error *error)
{
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *found = g_find_program_in_path(tool);
    if (!found) {
        error_set(error, "cannot find %s", tool);
        return error_advise(error, "install it; Debian's package is %s", package);
    }
    struct spawn spawn = {(const char *const *)words, NULL, -1, STDERR_FILENO, -1, SIGTERM};
    int status = spawn_and_wait(&spawn, error);
    if (status <= 0)
        return status == 0;
    error_set(error, "%s ended with status %d", tool, status);
    return error_advise(error, "check its options, and that every machine sees takt, the suite and "
                               "the output folder at the same paths");
}

/* Paths go to parallel as arguments, which it quotes. In its command, braces would be replaced. */
static bool run_over_ssh(const struct backend *backend, const struct suite_plan *plan,
                         struct error *error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < plan->pending->len; i++)
        g_string_append_printf(list, "%s%c%s%c", backend->takt, 0,
                               (const char *)plan->pending->pdata[i], 0);
    g_autofree char *path = g_build_filename(plan->directory, "parallel.arguments", NULL);
    g_autofree char *jobs = g_strdup_printf("--jobs=%u", backend->jobs);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "parallel", "--null", "-N2", "--arg-file", path, "--sshlogin",
                            backend->hosts, backend->jobs ? jobs : NULL, NULL);
    add_options(words, backend);
    g_strv_builder_add(words, "exec {1} suite --" RUN_JOB_OPTION " {2}");
    return write_file(plan, "parallel.arguments", list, error) &&
           hand_over("parallel", "parallel", words, error);
}

/* With more jobs than tasks, each task runs several in turn. */
static GString *batch_script(const struct backend *backend, const GPtrArray *folders, size_t tasks)
{
    g_autofree char *takt = g_shell_quote(backend->takt);
    GString *script = g_string_new("#!/bin/sh\nstatus=0\n");
    g_string_append_printf(script, "job() { %s suite --" RUN_JOB_OPTION " \"$1\" || status=1; }\n",
                           takt);
    g_string_append(script, "case $SLURM_ARRAY_TASK_ID in\n");
    for (size_t task = 0; task < tasks; task++) {
        g_string_append_printf(script, "%zu)\n", task);
        for (size_t i = task; i < folders->len; i += tasks) {
            g_autofree char *folder = g_shell_quote(folders->pdata[i]);
            g_string_append_printf(script, "    job %s\n", folder);
        }
        g_string_append(script, "    ;;\n");
    }
    return g_string_append(script, "esac\nexit $status\n");
}

/* Slurm reads the whole path as a pattern, and fails every task if it cannot open the result. */
static char *log_option(const char *directory)
{
    if (strchr(directory, '\\'))
        return g_strdup("--output=/dev/null");
    GString *option = g_string_new(NULL);
    g_string_printf(option, "--output=%s/slurm.log", directory);
    g_string_replace(option, "%", "%%", 0);
    return g_string_free(option, false);
}

static bool run_on_slurm(const struct backend *backend, const struct suite_plan *plan,
                         struct error *error)
{
    /* An array outlives sbatch. This shell is signalled however takt ends, and cancels it. */
    static const char guard[] =
        "trap 'kill $!; scancel --name=\"$0\"; exit 1' HUP INT TERM; sbatch \"$@\" & wait $!";
    size_t tasks = MIN(plan->pending->len, MOST_ARRAY_TASKS);
    g_autoptr(GString) script = batch_script(backend, plan->pending, tasks);
    g_autofree char *path = g_build_filename(plan->directory, "slurm.sh", NULL);
    g_autofree char *name = g_strdup_printf("takt-%08x%08x", g_random_int(), g_random_int());
    g_autofree char *array =
        g_strdup_printf("--array=0-%zu%%%zu", tasks - 1, backend->jobs ? backend->jobs : tasks);
    g_autofree char *log = log_option(plan->directory);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", guard, name, "--chdir", plan->directory, log,
                            "--open-mode=append", NULL);
    add_options(words, backend);
    g_strv_builder_add_many(words, "--wait", "--job-name", name, array, path, NULL);
    return write_file(plan, "slurm.sh", script, error) &&
           hand_over("sbatch", "slurm-client", words, error);
}

bool backend_run(const struct backend *backend, const struct suite_plan *plan, struct error *error)
{
    if (plan->pending->len == 0)
        return true;
    if (backend->kind == BACKEND_SSH)
        return run_over_ssh(backend, plan, error);
    if (backend->kind == BACKEND_SLURM)
        return run_on_slurm(backend, plan, error);
    return run_here(backend, plan->pending, error);
}
