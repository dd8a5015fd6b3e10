#include "suite/worker.h"

#include "profile/profile.h"
#include "suite/folder.h"
#include "suite/spawn.h"
#include "suite/stamps.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_words(GStrvBuilder *builder, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++)
        g_strv_builder_add(builder, json_string_value(json_array_get(words, i)));
}

static char **command_line(const char *takt, const char *profile, const json_t *definition)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, takt, "run", "-o", profile, NULL);
    add_words(words, json_object_get(definition, "options"));
    g_strv_builder_add(words, "--");
    add_words(words, json_object_get(definition, "command"));
    return g_strv_builder_end(words);
}

/* `folder` may be NULL. */
static bool open_in(const char *folder, const char *name, int flags, int *descriptor,
                    struct error *error)
{
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : g_strdup(name);
    *descriptor = open(path, flags | O_CLOEXEC, 0666);
    return *descriptor >= 0 || error_set(error, "cannot open '%s': %s", path, strerror(errno));
}

/* Returns the exit status, or -1. */
static int run(const char *const *words, const char *folder, const json_t *definition,
               struct error *error)
{
    const char *directory = json_string_value(json_object_get(definition, "directory"));
    const char *input = json_string_value(json_object_get(definition, "stdin"));
    if (chdir(directory) != 0) {
        error_set(error, "%s cannot enter the suite file's folder", g_get_host_name());
        return -1;
    }
    const int fresh = O_WRONLY | O_CREAT | O_TRUNC;
    struct spawn spawn = {words, NULL, -1, -1, -1, SIGKILL};
    bool is_open = open_in(folder, JOB_STDOUT, fresh, &spawn.output, error) &&
                   open_in(folder, JOB_STDERR, fresh, &spawn.errors, error) &&
                   (!input || open_in(NULL, input, O_RDONLY, &spawn.input, error));
    int status = is_open ? spawn_and_wait(&spawn, error) : -1;
    const int descriptors[] = {spawn.input, spawn.output, spawn.errors};
    for (size_t i = 0; i < G_N_ELEMENTS(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    return status;
}

/* Repeats the message with which `takt run` ended. */
static bool explain(const char *folder, int status, struct error *error)
{
    static const char prefix[] = "takt: ";
    g_autofree char *path = g_build_filename(folder, JOB_STDERR, NULL);
    g_autoptr(GMappedFile) log = g_mapped_file_new(path, false, NULL);
    size_t size = log ? g_mapped_file_get_length(log) : 0;
    size_t kept = MIN(size, 4096);
    g_autofree char *tail =
        g_strndup(size ? g_mapped_file_get_contents(log) + size - kept : "", kept);
    const char *message = g_strrstr(tail, prefix);
    if (!message)
        return error_set(error, "takt run ended with status %d, and left no profile", status);
    message += strlen(prefix);
    return error_set(error, "%.*s", (int)strcspn(message, "\n"), message);
}

/* By the clock of the shared file system, which need not be this machine's. */
static struct timespec file_time_now(int descriptor)
{
    struct stat status = {0};
    if (futimens(descriptor, NULL) == 0)
        (void)fstat(descriptor, &status);
    return status.st_ctim;
}

struct work {
    const char *takt, *folder;
    int lock;
    json_t *definition;
    struct stamps *stamps;
};

static bool attempt(const struct work *work, json_t *files, struct error *error)
{
    g_autofree char *path = g_build_filename(work->folder, JOB_PROFILE, NULL);
    g_auto(GStrv) words = command_line(work->takt, path, work->definition);
    unlink(path);
    struct timespec start = file_time_now(work->lock);
    int status = run((const char *const *)words, work->folder, work->definition, error);
    if (status < 0)
        return false;
    struct profile *profile = profile_open(path, error);
    if (!profile)
        return explain(work->folder, status, error);
    stamps_complete(work->stamps, files, profile_run(profile), start);
    profile_close(profile);
    int expected = (int)json_integer_value(json_object_get(work->definition, "exit_status"));
    return status == expected ||
           error_set(error, "the program ended with status %d, not %d", status, expected);
}

static void adopt_environment(const json_t *order, const json_t *definition)
{
    const char *search_path = json_string_value(json_object_get(order, "path"));
    if (search_path)
        g_setenv("PATH", search_path, true);
    json_t *kept = json_object_get(definition, "environment");
    for (void *at = json_object_iter(kept); at; at = json_object_iter_next(kept, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        if (value)
            g_setenv(json_object_iter_key(at), value, true);
        else
            g_unsetenv(json_object_iter_key(at));
    }
}

static bool carry_out(const struct work *work, const json_t *order, struct error *error)
{
    folder_remove(work->folder, JOB_RESULT);
    adopt_environment(order, work->definition);
    json_auto_t *files = stamps_take(work->stamps, work->definition);
    struct error cause;
    g_autofree char *failure =
        attempt(work, files, &cause) ? NULL : g_utf8_make_valid(cause.message, -1);
    if (g_strcmp0(json_string_value(json_object_get(order, "host")), g_get_host_name()) != 0)
        stamps_drop_system(files);
    json_auto_t *result = json_pack("{sO sO ss?}", "definition", work->definition, "files", files,
                                    "failure", failure);
    return folder_write(work->folder, JOB_RESULT, result, error);
}

static bool follow_order(const char *takt, const char *folder, int lock, struct error *error)
{
    json_auto_t *order = folder_read(folder, JOB_ORDER);
    json_t *definition = json_object_get(order, "definition");
    const char *directory = json_string_value(json_object_get(definition, "directory"));
    if (!directory)
        return error_set(error, "'%s' holds no job for this version of takt", folder);
    struct work work = {takt, folder, lock, definition, stamps_new(directory)};
    /* A worker from an interrupted run may have got there first. */
    bool is_done =
        stamps_find_finished(work.stamps, folder, definition) || carry_out(&work, order, error);
    stamps_free(work.stamps);
    return is_done;
}

bool suite_work(const char *takt, const char *folder, struct error *error)
{
    int lock = folder_lock(folder, true, error);
    if (lock < 0)
        return error_advise(error, "every machine must see the output folder, at the same path");
    bool is_done = follow_order(takt, folder, lock, error);
    close(lock);
    return is_done;
}
