#include "views/analysis/source_text.h"

#include "profile/sources.h"

#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct owned_file {
    struct source_file file;
    int read_error;
    GString *text;
    GPtrArray *lines; /* into the text */
};

struct source_shelf {
    struct source_records *records;
    GPtrArray *directories;
    GHashTable *files; /* by path */
};

/* Without a byte order mark, and with each CRLF or CR as LF, which is how compilers count lines. */
static GString *plain_text(const GString *bytes)
{
    GString *text = g_string_sized_new(bytes->len);
    size_t start = g_str_has_prefix(bytes->str, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (size_t i = start; i < bytes->len; i++)
        if (bytes->str[i] != '\r')
            g_string_append_c(text, bytes->str[i]);
        else if (bytes->str[i + 1] != '\n')
            g_string_append_c(text, '\n');
    return text;
}

static bool has_md5(const GString *bytes, const char *md5)
{
    g_autofree char *actual =
        g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes->str, bytes->len);
    return strcmp(actual, md5) == 0;
}

/* A checkout on another system may differ in its line endings alone. */
static bool is_version(const GString *bytes, const char *md5)
{
    if (has_md5(bytes, md5))
        return true;
    g_autoptr(GString) text = plain_text(bytes);
    if (has_md5(text, md5))
        return true;
    g_autoptr(GString) crlf = g_string_sized_new(text->len);
    for (size_t i = 0; i < text->len; i++) {
        if (text->str[i] == '\n')
            g_string_append_c(crlf, '\r');
        g_string_append_c(crlf, text->str[i]);
    }
    return has_md5(crlf, md5);
}

static enum source_status judge(const GString *bytes, const struct source_record *record)
{
    if (!record || (!record->md5 && !record->compiled_md5))
        return SOURCE_UNCHECKED;
    if (record->compiled_md5 && is_version(bytes, record->compiled_md5))
        return SOURCE_CURRENT;
    if (record->md5 && !is_version(bytes, record->md5))
        return SOURCE_CHANGED;
    if (record->compiled_md5)
        return SOURCE_MISMATCHED;
    return record->is_newer ? SOURCE_NEWER : SOURCE_CURRENT;
}

/* A guess is a place that nobody named, where a file may just share the name: it must be proven. */
static void consider(struct owned_file *owned, const struct source_record *record, const char *path,
                     bool is_guess)
{
    if (owned->file.status == SOURCE_CURRENT)
        return;
    struct stat unused;
    g_autoptr(GString) bytes = source_read_bytes(path, &unused);
    int read_error = bytes ? 0 : errno;
    if (read_error == ENOENT || read_error == ENOTDIR)
        return;
    enum source_status status = bytes ? judge(bytes, record) : SOURCE_UNREADABLE;
    if (status >= owned->file.status ||
        (is_guess && status != SOURCE_CURRENT && status != SOURCE_NEWER))
        return;
    g_free((char *)owned->file.found_at);
    owned->file.found_at = g_strdup(path);
    owned->file.status = status;
    owned->read_error = read_error;
    if (owned->text)
        g_string_free(owned->text, TRUE);
    owned->text = status <= SOURCE_NEWER ? plain_text(bytes) : NULL;
}

static void search(struct owned_file *owned, const struct source_record *record,
                   const char *directory, bool is_guess)
{
    for (const char *tail = owned->file.path; tail; tail = strchr(tail + 1, '/')) {
        g_autofree char *path = g_build_filename(directory, tail, NULL);
        consider(owned, record, path, is_guess);
    }
}

static char *describe_problem(const struct owned_file *owned)
{
    const char *path = owned->file.found_at;
    switch (owned->file.status) {
    case SOURCE_CURRENT:
        break;
    case SOURCE_UNCHECKED:
        return g_strdup_printf("%s may have changed: the profile has no checksum of it", path);
    case SOURCE_NEWER:
        return g_strdup_printf("%s is newer than the binary, so its lines may not match", path);
    case SOURCE_MISMATCHED:
        return g_strdup_printf("%s has changed since the binary was built", path);
    case SOURCE_CHANGED:
        return g_strdup_printf("%s has changed since the run", path);
    case SOURCE_UNREADABLE:
        if (owned->read_error == EFBIG)
            return g_strdup_printf("%s is over the limit of %d MiB", path, SOURCE_SIZE_LIMIT >> 20);
        return g_strdup_printf("%s cannot be read: %s", path, g_strerror(owned->read_error));
    case SOURCE_MISSING:
        return g_strdup_printf("%s is missing", owned->file.path);
    }
    return NULL;
}

static void split_lines(struct owned_file *owned)
{
    char *end = owned->text->str + owned->text->len;
    for (char *line = owned->text->str, *at; line < end; line = at + 1) {
        for (at = line; at < end && *at != '\n'; at++)
            if (*at == '\0')
                *at = ' ';
        *at = '\0';
        g_ptr_array_add(owned->lines, line);
    }
    owned->file.line_count = owned->lines->len;
}

static void free_file(void *pointer)
{
    struct owned_file *owned = pointer;
    g_free((char *)owned->file.path);
    g_free((char *)owned->file.found_at);
    g_free((char *)owned->file.problem);
    if (owned->text)
        g_string_free(owned->text, TRUE);
    g_ptr_array_unref(owned->lines);
    g_free(owned);
}

struct source_shelf *source_shelf_new(const struct profile *profile, const char *const *directories,
                                      struct error *error)
{
    struct source_records *records = source_records_read(profile, error);
    if (!records)
        return NULL;
    struct source_shelf *shelf = g_new(struct source_shelf, 1);
    shelf->records = records;
    shelf->directories = g_ptr_array_new_with_free_func(g_free);
    for (; directories && *directories; directories++)
        g_ptr_array_add(shelf->directories, g_strdup(*directories));
    shelf->files = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file);
    return shelf;
}

void source_shelf_free(struct source_shelf *shelf)
{
    if (!shelf)
        return;
    g_hash_table_unref(shelf->files);
    g_ptr_array_unref(shelf->directories);
    source_records_free(shelf->records);
    g_free(shelf);
}

const struct source_file *source_shelf_file(struct source_shelf *shelf, const char *path)
{
    struct owned_file *owned = g_hash_table_lookup(shelf->files, path);
    if (owned)
        return &owned->file;
    owned = g_new0(struct owned_file, 1);
    owned->file = (struct source_file){.path = g_strdup(path), .status = SOURCE_MISSING};
    owned->lines = g_ptr_array_new();
    g_hash_table_insert(shelf->files, (char *)owned->file.path, owned);

    const struct source_record *record = source_records_with_path(shelf->records, path);
    if (*path) {
        for (guint i = 0; i < shelf->directories->len; i++)
            search(owned, record, shelf->directories->pdata[i], false);
        consider(owned, record, path, false);
        search(owned, record, ".", true);
    }
    owned->file.problem = describe_problem(owned);
    if (owned->text)
        split_lines(owned);
    return &owned->file;
}

const char *source_file_line(const struct source_file *file, unsigned line)
{
    const struct owned_file *owned = (const struct owned_file *)file;
    return line - 1 < file->line_count ? owned->lines->pdata[line - 1] : NULL;
}

const char *source_status_name(enum source_status status)
{
    static const char *const names[] = {
        [SOURCE_CURRENT] = "current", [SOURCE_UNCHECKED] = "unchecked",
        [SOURCE_NEWER] = "newer",     [SOURCE_MISMATCHED] = "mismatched",
        [SOURCE_CHANGED] = "changed", [SOURCE_UNREADABLE] = "unreadable",
        [SOURCE_MISSING] = "missing",
    };
    return names[status];
}
