#include "tools/suite/backend.h"

#include "tools/suite/spawn.h"
#include "tools/suite/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEFAULT_ARRAY_SIZE = 1000 /* within Slurm's default MaxArraySize */
};

static bool start_worker(const struct backend *backend, const char *folder, struct error *error)
{
    static const char option[] = "--" RUN_JOB_OPTION;
    const char *words[] = {backend->takt, "suite", option, folder, NULL};
    return spawn_start(&(struct spawn){words, NULL, -1, -1, -1, SIGKILL}, error) >= 0;
}

static bool run_here(const struct backend *backend, const GPtrArray *folders, struct error *error)
{
    size_t max = backend->jobs ? backend->jobs : g_get_num_processors();
    size_t started = 0, finished = 0;
    bool can_start = true;
    do {
        if (backend->progress)
            backend->progress(finished, folders->len);
        while (can_start && started < folders->len && started - finished < max) {
            can_start = start_worker(backend, folders->pdata[started], error);
            started += can_start;
        }
    } while (TEMP_FAILURE_RETRY(wait(NULL)) > 0 && ++finished);
    return can_start;
}

/* A file that only this user's processes can reach, and that ends with takt; or -1. */
static int hold_in_memory(const GString *text, struct error *error)
{
    int file = memfd_create("takt", MFD_CLOEXEC);
    if (file >= 0 && pwrite(file, text->str, text->len, 0) == (ssize_t)text->len)
        return file;
    error_set(error, "cannot hold the list of jobs in memory: %s", strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}

static void add_options(GStrvBuilder *words, const struct backend *backend)
{
    for (size_t i = 0; i < backend->options->len; i++)
        g_strv_builder_add(words, backend->options->pdata[i]);
}

/* The tool's stdout goes to stderr, as takt's is for the table. */
static bool hand_over(const char *tool, const char *package, GStrvBuilder *builder, int input,
                      struct error *error)
{
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *found = g_find_program_in_path(tool);
    if (!found) {
        error_set(error, "cannot find %s", tool);
        return error_advise(error, "install it; Debian's package is %s", package);
    }
    /* GLib closes a descriptor that it is given, once it has copied it to its place. */
    int output = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct spawn spawn = {(const char *const *)words, NULL, input, output, -1, SIGTERM};
    int status = spawn_and_wait(&spawn, error);
    if (output >= 0)
        close(output);
    if (status <= 0)
        return status == 0;
    error_set(error, "%s ended with status %d", tool, status);
    return error_advise(error,
                        "see its messages above, and check that every machine sees takt, the "
                        "suite and the output folder at the same paths");
}

static char *worker_command(const struct backend *backend)
{
    g_autofree char *takt = g_shell_quote(backend->takt);
    return g_strdup_printf("%s suite --" RUN_JOB_OPTION " " RUN_JOB_TICKET, takt);
}

/* With --pipe, parallel starts a worker for each line of its stdin, and gives it that line. */
static bool run_over_ssh(const struct backend *backend, const struct suite_plan *plan,
                         struct error *error)
{
    g_autoptr(GString) tickets = g_string_new(NULL);
    g_autofree char *shared = ticket_without_folder(plan->key);
    for (size_t i = 0; i < plan->pending->len; i++) {
        g_autofree char *folder = ticket_field(plan->pending->pdata[i]);
        g_string_append_printf(tickets, "%s %s\n", folder, shared);
    }
    int input = hold_in_memory(tickets, error);
    if (input < 0)
        return false;
    g_autofree char *worker = worker_command(backend);
    g_autoptr(GString) command = g_string_new("exec ");
    g_string_append(command, worker);
    g_string_replace(command, "{", "{''", 0); /* parallel would replace braces in takt's path */
    g_autofree char *jobs = g_strdup_printf("--jobs=%u", backend->jobs);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "parallel", "--pipe", "-N1", "--sshlogin", backend->hosts,
                            backend->jobs ? jobs : NULL, NULL);
    add_options(words, backend);
    g_strv_builder_add(words, command->str);
    bool is_done = hand_over("parallel", "parallel", words, input, error);
    close(input);
    return is_done;
}

/* With more jobs than tasks, each task runs several in turn. The script holds the variables, as a
 * site or an --export may keep the environment from its tasks. `printf` is built into the shell. */
static GString *batch_script(const struct backend *backend, const struct suite_plan *plan,
                             size_t tasks)
{
    g_autofree char *worker = worker_command(backend);
    g_autofree char *shared = ticket_without_folder(plan->key);
    GString *script = g_string_new("#!/bin/sh\nstatus=0\n");
    g_string_append_printf(script, "job() { printf '%%s %%s\\n' \"$1\" '%s' | %s || status=1; }\n",
                           shared, worker);
    g_string_append(script, "case $SLURM_ARRAY_TASK_ID in\n");
    for (size_t task = 0; task < tasks; task++) {
        g_string_append_printf(script, "%zu)\n", task);
        for (size_t i = task; i < plan->pending->len; i += tasks) {
            g_autofree char *folder = ticket_field(plan->pending->pdata[i]);
            g_string_append_printf(script, "    job '%s'\n", folder);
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
    size_t tasks =
        MIN(plan->pending->len, backend->array_size ? backend->array_size : DEFAULT_ARRAY_SIZE);
    g_autoptr(GString) script = batch_script(backend, plan, tasks);
    int file = hold_in_memory(script, error);
    if (file < 0)
        return false;
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
    g_autofree char *name = g_strdup_printf("takt-%08x%08x", g_random_int(), g_random_int());
    g_autofree char *array =
        g_strdup_printf("--array=0-%zu%%%zu", tasks - 1, backend->jobs ? backend->jobs : tasks);
    g_autofree char *log = log_option(plan->directory);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", guard, name, "--chdir", plan->directory, log,
                            "--open-mode=append", NULL);
    add_options(words, backend);
    g_strv_builder_add_many(words, "--wait", "--job-name", name, array, path, NULL);
    bool is_done = hand_over("sbatch", "slurm-client", words, -1, error);
    close(file);
    if (!is_done && tasks > 1) {
        g_autofree char *advice = g_strdup(error->advice);
        error_advise(error, "%s; --array-size lowers the array's %zu tasks", advice, tasks);
    }
    return is_done;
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
