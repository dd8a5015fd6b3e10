#include "tools/suite/journal.h"

struct use {
    enum watch_event aspect;
    char *path;
    json_t *stamp;
    json_t *glance;  /* a cheaper stamp, which is taken again at each use */
    bool has_varied; /* from the first glance */
    bool was_read;
};

struct journal {
    const char *directory;
    GHashTable *uses;
    /* Sets of resolved paths. All that is at an own one came from the job. */
    GHashTable *own, *written;
};

static void use_free(void *data)
{
    struct use *use = data;
    g_free(use->path);
    json_decref(use->stamp);
    json_decref(use->glance);
    g_free(use);
}

struct journal *journal_new(const char *directory)
{
    struct journal *journal = g_new(struct journal, 1);
    *journal = (struct journal){
        .directory = directory,
        .uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, use_free),
        .own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return journal;
}

void journal_free(struct journal *journal)
{
    g_hash_table_unref(journal->uses);
    g_hash_table_unref(journal->own);
    g_hash_table_unref(journal->written);
    g_free(journal);
}

/* Follows a path as far as it exists, through a link at its end only if asked. */
static char *resolve(const struct journal *journal, const char *path, bool follows_last,
                     bool *passes_own)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    char **last = parts + g_strv_length(parts);
    while (last > parts && (!*last || !**last))
        last--;
    char *place = g_strdup("/");
    for (char **part = parts; *part; part++) {
        if (!**part)
            continue;
        g_autofree char *parent = place;
        place = g_canonicalize_filename(*part, parent);
        *passes_own |= g_hash_table_contains(journal->own, place);
        bool follows = (follows_last || part != last) && g_file_test(place, G_FILE_TEST_IS_SYMLINK);
        g_autofree char *target = follows ? realpath(place, NULL) : NULL;
        if (target) {
            g_free(place);
            place = g_strdup(target);
            *passes_own |= g_hash_table_contains(journal->own, place);
        }
    }
    return place;
}

/* These tell a process of itself, or lead to what it has open. */
static bool is_of_process(const char *path)
{
    static const char *const prefixes[] = {"/proc/self", "/proc/thread-self", "/dev/fd", "/dev/std",
                                           "/dev/pts/"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(path, prefixes[i]))
            return true;
    return g_str_has_prefix(path, "/proc/") && g_ascii_isdigit(path[strlen("/proc/")]);
}

static json_t *glance(const struct journal *journal, const struct use *use)
{
    bool is_of_file = use->aspect == WATCH_STATUS || use->aspect == WATCH_CONTENTS;
    return stamp_take(journal->directory, is_of_file ? WATCH_STATUS : WATCH_PRESENCE, use->path);
}

static void glance_again(const struct journal *journal, struct use *use)
{
    json_auto_t *now = glance(journal, use);
    use->has_varied |= !json_equal(now, use->glance);
}

static void add_use(struct journal *journal, enum watch_event aspect, const char *path)
{
    g_autofree char *key = g_strdup_printf("%s %d", path, aspect);
    struct use *use = g_hash_table_lookup(journal->uses, key);
    if (use) {
        glance_again(journal, use);
        return;
    }
    use = g_new0(struct use, 1);
    use->aspect = aspect;
    use->path = g_strdup(path);
    use->glance = glance(journal, use);
    use->stamp = stamp_take(journal->directory, aspect, path);
    use->was_read =
        (aspect == WATCH_CONTENTS || aspect == WATCH_TREE) && g_file_test(path, G_FILE_TEST_EXISTS);
    g_hash_table_insert(journal->uses, g_steal_pointer(&key), use);
}

static void note_use(struct journal *journal, enum watch_event aspect, const char *path)
{
    bool passes_own = false;
    g_autofree char *place = resolve(journal, path, true, &passes_own);
    /* Others may yet put files in a folder that the job made. */
    if (aspect == WATCH_LISTING || !g_hash_table_contains(journal->own, place))
        add_use(journal, aspect, passes_own ? place : path);
}

static void note_write(struct journal *journal, enum watch_event event, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (!is_of_process(parent))
        note_use(journal, WATCH_PRESENCE, parent);
    bool passes_own = false;
    char *place = resolve(journal, path, event != WATCH_REPLACED, &passes_own);
    if (event != WATCH_CHANGED)
        g_hash_table_add(journal->own, g_strdup(place));
    g_hash_table_add(journal->written, place);
}

void journal_note(struct journal *journal, enum watch_event event, const char *path)
{
    if (event == WATCH_PROGRAM || event == WATCH_QEMU) {
        add_use(journal, event, path);
        return;
    }
    g_autofree char *absolute = g_path_is_absolute(path)
                                    ? g_strdup(path)
                                    : g_build_filename(journal->directory, path, NULL);
    if (is_of_process(absolute))
        return;
    if (event < WATCH_EMPTIED)
        note_use(journal, event, absolute);
    else
        note_write(journal, event, absolute);
}

static gboolean is_under(void *place, void *unused, void *folder)
{
    (void)unused;
    return g_str_has_prefix(place, folder);
}

static bool was_written(const struct journal *journal, const struct use *use)
{
    if (use->aspect == WATCH_PROGRAM || use->aspect == WATCH_QEMU)
        return false;
    bool passes_own = false;
    g_autofree char *place = resolve(journal, use->path, true, &passes_own);
    g_autofree char *folder = g_build_filename(place, "/", NULL);
    return passes_own || g_hash_table_contains(journal->written, place) ||
           (use->aspect == WATCH_TREE && g_file_test(place, G_FILE_TEST_IS_DIR) &&
            g_hash_table_find(journal->written, is_under, folder));
}

static json_t *conclude(const struct journal *journal, struct use *use, struct stamps *now,
                        const char **doubt)
{
    json_t *input = input_new(use->aspect, use->path, use->stamp);
    if (use->aspect == WATCH_LISTING)
        input_excuse_entries(input, now, journal->written);
    glance_again(journal, use);
    if (!use->stamp)
        *doubt = "it read a pipe, a device, a socket or a file that takt cannot read twice";
    else if (was_written(journal, use))
        input_note_left(input, now, use->was_read);
    else if (use->has_varied)
        *doubt = "a file that it used changed while it ran";
    return input;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

json_t *journal_close(struct journal *journal, const char **doubt)
{
    struct stamps *now = stamps_new(journal->directory);
    json_t *inputs = json_array(), *written = json_array();
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(journal->uses), by_text);
    for (const GList *key = keys; key; key = key->next)
        json_array_append_new(
            inputs, conclude(journal, g_hash_table_lookup(journal->uses, key->data), now, doubt));
    g_autoptr(GList) places = g_list_sort(g_hash_table_get_keys(journal->written), by_text);
    for (const GList *place = places; place; place = place->next) {
        g_autofree char *escaped = g_strescape(place->data, NULL);
        json_array_append_new(written, json_string(escaped));
    }
    stamps_free(now);
    return json_pack("{so so}", "inputs", inputs, "written", written);
}
