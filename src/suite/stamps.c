#include "suite/stamps.h"

#include "suite/folder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNKNOWN "unknown" /* a stamp that matches none, not even itself */

enum {
    MOST_FOLDER_ENTRIES = 10000
};

struct stamps {
    const char *directory;
    GHashTable *known;
};

struct stamps *stamps_new(const char *directory)
{
    struct stamps *stamps = g_new(struct stamps, 1);
    stamps->directory = directory;
    stamps->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return stamps;
}

void stamps_free(struct stamps *stamps)
{
    g_hash_table_unref(stamps->known);
    g_free(stamps);
}

static char *digest_file(const char *path)
{
    int descriptor =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar buffer[1 << 16];
    ssize_t size;
    while ((size = read(descriptor, buffer, sizeof buffer)) > 0)
        g_checksum_update(checksum, buffer, size);
    close(descriptor);
    return g_strdup(size == 0 ? g_checksum_get_string(checksum) : UNKNOWN);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *digest_folder(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(entries, g_strdup(path));
    for (size_t i = 0; i < entries->len; i++) {
        g_autoptr(GDir) folder = g_dir_open(entries->pdata[i], 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            if (entries->len > MOST_FOLDER_ENTRIES)
                return g_strdup(UNKNOWN);
            g_ptr_array_add(entries, g_build_filename(entries->pdata[i], name, NULL));
        }
    }
    g_ptr_array_sort(entries, by_text);
    g_autoptr(GString) listing = g_string_new(NULL);
    for (size_t i = 0; i < entries->len; i++) {
        g_autofree char *digest = digest_file(entries->pdata[i]);
        g_string_append_printf(listing, "%s%c%s\n", (const char *)entries->pdata[i], 0,
                               digest ? digest : "");
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, listing->str, (gssize)listing->len);
}

static char *resolve(const struct stamps *stamps, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path)
                                    : g_build_filename(stamps->directory, path, NULL);
}

const char *stamp_of(struct stamps *stamps, const char *path)
{
    void *stamp;
    if (!g_hash_table_lookup_extended(stamps->known, path, NULL, &stamp)) {
        g_autofree char *absolute = resolve(stamps, path);
        stamp = g_str_has_suffix(path, "/") ? digest_folder(absolute) : digest_file(absolute);
        g_hash_table_insert(stamps->known, g_strdup(path), stamp);
    }
    return stamp;
}

static bool are_unchanged(struct stamps *stamps, json_t *files)
{
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        const char *then = json_string_value(json_object_iter_value(at));
        if (g_strcmp0(then, UNKNOWN) == 0 ||
            g_strcmp0(then, stamp_of(stamps, json_object_iter_key(at))) != 0)
            return false;
    }
    return json_is_object(files);
}

static bool has_profile(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, JOB_PROFILE, NULL);
    struct error ignored;
    struct profile *profile = profile_open(path, &ignored);
    bool is_sound = profile != NULL;
    g_clear_pointer(&profile, profile_close);
    return is_sound;
}

bool stamps_find_finished(struct stamps *stamps, const char *folder, const json_t *definition)
{
    json_auto_t *result = folder_read(folder, JOB_RESULT);
    return result_is_success(result) &&
           json_equal(json_object_get(result, "definition"), definition) &&
           are_unchanged(stamps, json_object_get(result, "files")) && has_profile(folder);
}

static void note(struct stamps *stamps, json_t *files, const char *path)
{
    const char *stamp = stamp_of(stamps, path);
    json_object_set_new(files, path, stamp ? json_string(stamp) : json_null());
}

static void note_word(struct stamps *stamps, json_t *files, const char *word, bool may_be_folder)
{
    if (!word || !*word)
        return;
    bool has_slash = g_str_has_suffix(word, "/");
    if (!has_slash)
        note(stamps, files, word);
    g_autofree char *folder = g_strconcat(word, has_slash ? NULL : "/", NULL);
    if (may_be_folder)
        note(stamps, files, folder);
}

/* Any word may name a file, as may the value in --option=VALUE. Of folders only the input is
 * followed, as a word such as "." or "/tmp" would never be found unchanged. */
static void note_words(struct stamps *stamps, json_t *files, const json_t *words, const char *input)
{
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *equals = word ? strchr(word, '=') : NULL;
        bool has_input = word && input && strstr(word, input);
        note_word(stamps, files, word, has_input);
        note_word(stamps, files, equals ? equals + 1 : NULL, has_input);
    }
}

json_t *stamps_take(struct stamps *stamps, const json_t *definition)
{
    json_t *files = json_object();
    const char *input = json_string_value(json_object_get(definition, "input"));
    note_word(stamps, files, input, true);
    note_word(stamps, files, json_string_value(json_object_get(definition, "stdin")), false);
    note_words(stamps, files, json_object_get(definition, "command"), input);
    note_words(stamps, files, json_object_get(definition, "options"), NULL);
    const json_t *listed = json_object_get(definition, "files");
    for (size_t i = 0; i < json_array_size(listed); i++)
        note_word(stamps, files, json_string_value(json_array_get(listed, i)), true);
    return files;
}

static void drop_created(const struct stamps *stamps, json_t *files)
{
    for (void *at = json_object_iter(files), *next; at; at = next) {
        next = json_object_iter_next(files, at);
        g_autofree char *path = resolve(stamps, json_object_iter_key(at));
        if (json_is_null(json_object_iter_value(at)) && g_file_test(path, G_FILE_TEST_EXISTS))
            json_object_del(files, json_object_iter_key(at));
    }
}

static bool has_changed_since(const char *path, struct timespec start)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (status.st_ctim.tv_sec == start.tv_sec ? status.st_ctim.tv_nsec > start.tv_nsec
                                                  : status.st_ctim.tv_sec > start.tv_sec);
}

void stamps_complete(struct stamps *stamps, json_t *files, const struct profile_run *run,
                     struct timespec start)
{
    drop_created(stamps, files);
    for (size_t i = 0; i < run->object_count; i++) {
        const char *path = run->objects[i].path;
        if (!path)
            continue;
        note(stamps, files, path);
        /* What is there now may not be what ran; and JSON cannot hold every path. */
        g_autofree char *valid = g_utf8_make_valid(path, -1);
        if (has_changed_since(path, start) || !g_str_equal(valid, path))
            json_object_set_new(files, valid, json_string(UNKNOWN));
    }
}

static bool is_of_system(const char *path)
{
    static const char *const folders[] = {"/usr/bin/", "/usr/sbin/", "/usr/lib", "/bin/",
                                          "/sbin/",    "/lib/",      "/lib64/"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (g_str_has_prefix(path, folders[i]))
            return true;
    return false;
}

void stamps_drop_system(json_t *files)
{
    for (void *at = json_object_iter(files), *next; at; at = next) {
        next = json_object_iter_next(files, at);
        if (is_of_system(json_object_iter_key(at)))
            json_object_del(files, json_object_iter_key(at));
    }
}
