/* Runs a program through the `takt` that was installed with the library. Following a program takes
 * signal handlers, and adopts and kills processes, none of which may happen in a caller's. */
#include "library/boundary.h"

#include "run/session/outcome.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STREAM_COUNT = 3
};

struct request {
    const char *const *command;
    struct takt_run_options options;
};

static char own_path[PATH_MAX];

/* At loading, as the path may be relative, and the caller may change its directory. */
__attribute__((constructor)) static void find_own_path(void)
{
    Dl_info library;
    if (!dladdr(own_path, &library) || !realpath(library.dli_fname, own_path))
        own_path[0] = '\0';
}

static char *find_takt(struct error *error)
{
    static const char *const places[] = {"takt", "../bin/takt"}; /* as built, and as installed */
    g_autofree char *folder = g_path_get_dirname(own_path);
    for (size_t i = 0; own_path[0] && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_canonicalize_filename(places[i], folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    error_set(error, "running a program needs %s/../bin/takt, which is missing", folder);
    error_advise(error, "keep the library in the tree that `make install` made");
    return NULL;
}

static void add_words(GPtrArray *words, const char *const *added)
{
    for (; added && *added; added++)
        g_ptr_array_add(words, g_strdup(*added));
}

static GPtrArray *list_words(const struct request *request, const char *path, int outcome,
                             struct error *error)
{
    const struct takt_run_options *options = &request->options;
    g_autofree char *takt = find_takt(error), *cpu = NULL;
    if (!takt || (options->cpu && !(cpu = boundary_cpu_name(options->cpu, error))))
        return NULL;
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    add_words(words, (const char *[]){takt, "run", NULL});
    g_ptr_array_add(words, g_strdup_printf("--" RUN_OUTCOME_OPTION "=%d", outcome));
    add_words(words, options->flags);
    add_words(words, (const char *[]){"--no-progress", "-o", path, NULL});
    if (cpu)
        add_words(words, (const char *[]){"--cpu", cpu, NULL});
    add_words(words, (const char *[]){"--", NULL});
    add_words(words, request->command);
    g_ptr_array_add(words, NULL);
    return words;
}

/* Returns 0, or an errno. */
static int spawn(pid_t *child, char *const *words, const int *streams, int outcome)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = posix_spawn_file_actions_adddup2(&actions, outcome, outcome);
    /* Copied first, as one stream's source may be another's place. */
    int copies[STREAM_COUNT], copied = 0;
    while (streams && !cause && copied < STREAM_COUNT) {
        copies[copied] = fcntl(streams[copied], F_DUPFD_CLOEXEC, STREAM_COUNT);
        if (copies[copied] < 0) {
            cause = errno;
            break;
        }
        cause = posix_spawn_file_actions_adddup2(&actions, copies[copied], copied);
        copied++;
    }
    if (!cause)
        cause = posix_spawn(child, words[0], &actions, NULL, words, environ);
    while (copied)
        close(copies[--copied]);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool await_outcome(pid_t child, int descriptor, struct error *error)
{
    /* This fails once the child has ended, if the caller reaps children or ignores them. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    struct run_outcome outcome = {0};
    ssize_t size = pread(descriptor, &outcome, sizeof outcome, 0);
    if (size <= 0)
        return error_set(error, "`takt run` ended without a result, with status %d",
                         WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
    if (size != sizeof outcome || strcmp(outcome.takt_version, TAKT_VERSION) != 0)
        return error_set(error,
                         "the installed takt is not of the library's version, " TAKT_VERSION);
    *error = outcome.error;
    return outcome.is_saved;
}

/* Above the standard streams, of which the caller may have closed some. */
static int open_outcome(void)
{
    int first = memfd_create("takt-outcome", MFD_CLOEXEC);
    if (first < 0 || first >= STREAM_COUNT)
        return first;
    int moved = fcntl(first, F_DUPFD_CLOEXEC, STREAM_COUNT);
    close(first);
    return moved;
}

static bool run(void *context, const char *path, struct error *error)
{
    const struct request *request = context;
    int outcome = open_outcome();
    if (outcome < 0)
        return error_set(error, "cannot start takt: %s", strerror(errno));
    g_autoptr(GPtrArray) words = list_words(request, path, outcome, error);
    pid_t child = 0;
    int cause = words ? spawn(&child, (char **)words->pdata, request->options.streams, outcome) : 0;
    if (cause)
        error_set(error, "cannot start %s: %s", (char *)words->pdata[0], strerror(cause));
    bool is_saved = words && !cause && await_outcome(child, outcome, error);
    close(outcome);
    return is_saved;
}

struct takt_profile *takt_run(const char *const *command, const struct takt_run_options *options,
                              struct takt_error *error)
{
    struct request request = {.command = command};
    struct error failure;
    if (!boundary_take_options(&request.options, sizeof request.options, options, &failure))
        return boundary_fail(error, &failure);
    return boundary_make_profile(request.options.path, run, &request, error);
}
