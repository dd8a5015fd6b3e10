#include "tools/suite/worker.h"

#include "profile/profile.h"
#include "tools/suite/basis.h"
#include "tools/suite/folder.h"
#include "tools/suite/seal.h"
#include "tools/suite/spawn.h"
#include "tools/suite/variables.h"
#include "tools/suite/watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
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

struct work {
    const char *takt, *folder;
    json_t *definition;
    struct present present;
};

static void note_named(struct journal *journal, enum watch_event aspect, const json_t *name)
{
    if (json_string_length(name))
        journal_note(journal, aspect, json_string_value(name));
}

/* What no process of the job opens, or need not. */
static void note_given(struct journal *journal, const struct work *work)
{
    journal_note(journal, WATCH_CONTENTS, work->takt);
    note_named(journal, WATCH_CONTENTS, json_object_get(work->definition, "stdin"));
    note_named(journal, WATCH_TREE, json_object_get(work->definition, "input"));
    const json_t *listed = json_object_get(work->definition, "files");
    for (size_t i = 0; i < json_array_size(listed); i++)
        note_named(journal, WATCH_TREE, json_array_get(listed, i));
}

static bool attempt(const struct work *work, struct journal *journal, const char **doubt,
                    struct error *error)
{
    g_autofree char *path = g_build_filename(work->folder, JOB_PROFILE, NULL);
    g_auto(GStrv) words = command_line(work->takt, path, work->definition);
    unlink(path);
    note_given(journal, work);
    struct watcher *watcher = watcher_start(journal, error);
    if (!watcher)
        return false;
    int status = run((const char *const *)words, work->folder, work->definition, error);
    *doubt = watcher_stop(watcher);
    if (status < 0)
        return false;
    struct profile *profile = profile_open(path, error);
    if (!profile)
        return explain(work->folder, status, error);
    profile_close(profile);
    int expected = (int)json_integer_value(json_object_get(work->definition, "exit_status"));
    return status == expected ||
           error_set(error, "the program ended with status %d, not %d", status, expected);
}

static bool carry_out(const struct work *work, const json_t *order, const char *directory,
                      struct error *error)
{
    folder_remove(work->folder, JOB_RESULT);
    folder_remove(work->folder, JOB_EARLIER);
    struct journal *journal = journal_new(directory);
    const char *doubt = NULL;
    struct error cause;
    g_autofree char *failure =
        attempt(work, journal, &doubt, &cause) ? NULL : g_utf8_make_valid(cause.message, -1);
    json_auto_t *basis = journal_close(journal, &doubt);
    journal_free(journal);
    if (doubt)
        json_object_del(basis, "inputs");
    basis_add_variables(basis, work->definition, &work->present);
    json_auto_t *result = json_pack("{sO sO* ss? ss*}", "definition", work->definition, "run",
                                    json_object_get(order, "run"), "failure", failure,
                                    "never_reused", failure ? NULL : doubt);
    basis_store(result, basis, work->present.key);
    return folder_write(work->folder, JOB_RESULT, result, error);
}

static bool is_up_to_date(const struct work *work)
{
    /* A worker from an interrupted run may have got there first. */
    if (basis_holds(work->folder, JOB_RESULT, work->definition, &work->present))
        return true;
    g_autofree char *result = g_build_filename(work->folder, JOB_RESULT, NULL);
    g_autofree char *earlier = g_build_filename(work->folder, JOB_EARLIER, NULL);
    return basis_holds(work->folder, JOB_EARLIER, work->definition, &work->present) &&
           rename(earlier, result) == 0;
}

static bool follow_order(struct work *work, struct error *error)
{
    json_auto_t *order = folder_read(work->folder, JOB_ORDER);
    work->definition = json_object_get(order, "definition");
    const char *directory = json_string_value(json_object_get(work->definition, "directory"));
    if (!directory || !json_object_get(order, "run"))
        return error_set(error, "'%s' holds no job for this version of takt", work->folder);
    work->present.stamps = stamps_new(directory);
    bool is_done = is_up_to_date(work) || carry_out(work, order, directory, error);
    stamps_free(work->present.stamps);
    return is_done;
}

static bool work_locked(struct work *work, struct error *error)
{
    int lock = folder_lock(work->folder, true, error);
    if (lock < 0)
        return error_advise(error, "every machine must see the output folder, at the same path");
    bool is_done = follow_order(work, error);
    close(lock);
    return is_done;
}

bool suite_work(const char *takt, const char *folder, struct error *error)
{
    g_autofree char *key = seal_key();
    return work_locked(&(struct work){takt, folder, NULL, {NULL, key, false}}, error);
}

bool suite_work_remotely(const char *takt, struct error *error)
{
    g_autofree char *folder = NULL;
    g_autofree char *key = NULL;
    return ticket_read(stdin, &folder, &key, error) &&
           work_locked(&(struct work){takt, folder, NULL, {NULL, key, true}}, error);
}
