#include "tools/suite/stamps.h"

#include "base/paths.h"
#include "base/texts.h"
#include "tools/suite/digest.h"
#include "trace/qemu/qemu.h"

#include <errno.h>
#include <glib.h>
#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

enum {
    MAX_TREE_ENTRIES = 10000,
    STAMP_DIGITS = 32,
    KEY_DIGITS = 16,
};

struct stamps {
    const char *directory;
    GHashTable *known;
};

static void release(void *stamp)
{
    json_decref(stamp);
}

struct stamps *stamps_new(const char *directory)
{
    struct stamps *stamps = g_new(struct stamps, 1);
    stamps->directory = directory;
    stamps->known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
    return stamps;
}

void stamps_free(struct stamps *stamps)
{
    g_hash_table_unref(stamps->known);
    g_free(stamps);
}

static void add(GString *facts, const char *fact)
{
    g_string_append(facts, fact ? fact : "");
    g_string_append_c(facts, '\0');
}

/* null, zero, full, random and urandom; and terminals, which no job has but those that it makes. */
static bool gives_no_input(dev_t device)
{
    static const unsigned minors = 1U << 3 | 1U << 5 | 1U << 7 | 1U << 8 | 1U << 9;
    return (major(device) == MEM_MAJOR && minor(device) < 32 && minors >> minor(device) & 1) ||
           major(device) == TTYAUX_MAJOR;
}

static bool add_contents(GString *facts, const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return S_ISDIR(status->st_mode) ||
               (S_ISCHR(status->st_mode) && gives_no_input(status->st_rdev));
    if (access(path, R_OK) != 0)
        return access(path, X_OK) != 0;
    g_autofree char *digest = digest_file(path);
    add(facts, digest);
    return digest != NULL;
}

/* Where a path leads counts too: a program finds its libraries from there. */
static bool describe(GString *facts, enum watch_event aspect, const char *path)
{
    g_autofree char *link = g_file_read_link(path, NULL);
    add(facts, link);
    struct stat status;
    if (stat(path, &status) != 0) {
        g_string_append_printf(facts, "error %d", errno);
        return true;
    }
    /* There times mean nothing, and links lead to the process that asks. */
    bool is_kernels = g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/");
    g_autofree char *target = is_kernels ? NULL : realpath(path, NULL);
    add(facts, target);
    g_string_append_printf(facts, "%o %d%d%d ", status.st_mode, access(path, R_OK),
                           access(path, W_OK), access(path, X_OK));
    if (aspect == WATCH_STATUS && S_ISREG(status.st_mode) && !is_kernels)
        g_string_append_printf(facts, "%jd %jd.%ld", (intmax_t)status.st_size,
                               (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    return aspect != WATCH_CONTENTS || add_contents(facts, path, &status);
}

static bool describe_tree(GString *facts, const char *path)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(entries, g_strdup(path));
    for (size_t i = 0; i < entries->len; i++) {
        g_autoptr(GDir) folder = g_dir_open(entries->pdata[i], 0, NULL);
        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            if (entries->len > MAX_TREE_ENTRIES)
                return false;
            g_ptr_array_add(entries, g_build_filename(entries->pdata[i], name, NULL));
        }
    }
    g_ptr_array_sort(entries, texts_compare);
    for (size_t i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        add(facts, entry);
        bool is_file = g_file_test(entry, G_FILE_TEST_IS_REGULAR);
        if (!describe(facts, is_file ? WATCH_CONTENTS : WATCH_PRESENCE, entry))
            return false;
    }
    return true;
}

/* The search is made again, so that a result need not hold $PATH. */
static bool describe_program(GString *facts, const char *directory, const char *name)
{
    const char *list = g_getenv("PATH");
    g_auto(GStrv) folders = g_strsplit(!list ? "/bin:/usr/bin" : *list ? list : ".", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *found = g_build_filename(*folder, name, NULL);
        g_autofree char *path = path_in_folder(directory, found);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0) {
            add(facts, found);
            return describe(facts, WATCH_CONTENTS, path);
        }
    }
    return true;
}

static bool describe_qemu(GString *facts, const char *directory, const char *name)
{
    g_autofree char *folder = qemu_cache_folder();
    g_autofree char *cached = g_build_filename(folder, name, NULL);
    return describe(facts, WATCH_CONTENTS, cached) && describe_program(facts, directory, name);
}

char *stamp_key_of(const char *name)
{
    char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    key[KEY_DIGITS] = '\0';
    return key;
}

static json_t *list(const char *path, GDir *folder)
{
    json_t *entries = json_object();
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        g_autofree char *key = stamp_key_of(name);
        struct stat status;
        if (lstat(entry, &status) == 0)
            json_object_set_new(entries, key, json_integer(status.st_mode & S_IFMT));
    }
    return entries;
}

json_t *stamp_take(const char *directory, enum watch_event aspect, const char *path)
{
    g_autofree char *absolute = path_in_folder(directory, path);
    g_autoptr(GDir) folder = aspect == WATCH_LISTING ? g_dir_open(absolute, 0, NULL) : NULL;
    if (folder)
        return list(absolute, folder);
    g_autoptr(GString) facts = g_string_new(NULL);
    bool is_known;
    if (aspect == WATCH_TREE)
        is_known = describe_tree(facts, absolute);
    else if (aspect == WATCH_QEMU)
        is_known = describe_qemu(facts, directory, path);
    else if (aspect == WATCH_PROGRAM && !strchr(path, '/'))
        is_known = describe_program(facts, directory, path);
    else
        is_known = describe(facts, aspect == WATCH_PROGRAM ? WATCH_CONTENTS : aspect, absolute);
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)facts->str, facts->len);
    return is_known ? json_stringn(digest, STAMP_DIGITS) : NULL;
}

json_t *stamp_of(struct stamps *stamps, enum watch_event aspect, const char *path)
{
    g_autofree char *key = g_strdup_printf("%d %s", aspect, path);
    void *stamp;
    if (!g_hash_table_lookup_extended(stamps->known, key, NULL, &stamp)) {
        stamp = stamp_take(stamps->directory, aspect, path);
        g_hash_table_insert(stamps->known, g_steal_pointer(&key), stamp);
    }
    return stamp;
}
