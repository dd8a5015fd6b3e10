/* SQLite is given a read-only mapping and never the file's name, so it cannot take the name for
 * a URI, lock the file, or look for a journal beside it. */
#include "profile/archive.h"

#include "profile/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Offsets in the header, from https://www.sqlite.org/fileformat.html */
enum {
    HEADER_PAGE_SIZE = 16,
    HEADER_PAGE_COUNT = 28,
    HEADER_USER_VERSION = 60,
    HEADER_APPLICATION_ID = 68,
    HEADER_SIZE = 100,
};

#define MAKE_ONE "make a profile with `takt run -o FILE -- PROGRAM`"

bool archive_damaged(const struct archive *archive, struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(error, "the profile '%s' is damaged: %s", archive->path, reason);
    return error_advise(error, "copy it afresh, or record it again with `takt run`");
}

static bool not_a_profile(const char *path, const char *reason, struct error *error)
{
    error_set(error, "'%s' is not a takt profile: %s", path, reason);
    return error_advise(error, MAKE_ONE);
}

static bool map(struct archive *archive, struct error *error)
{
    int descriptor = open(archive->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        int failure = errno;
        error_set(error, "cannot read the profile '%s': %s", archive->path, strerror(failure));
        return failure == ENOENT ? error_advise(error, MAKE_ONE) : false;
    }
    struct stat status = {0};
    g_autoptr(GError) failure = NULL;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        archive->image = g_mapped_file_new_from_fd(descriptor, FALSE, &failure);
    close(descriptor);
    if (archive->image)
        return true;
    if (failure)
        return error_set(error, "cannot read the profile '%s': %s", archive->path,
                         failure->message);
    return not_a_profile(archive->path,
                         S_ISDIR(status.st_mode) ? "it is a directory" : "it is not a regular file",
                         error);
}

static uint32_t big_endian(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static const char magic[] = "SQLite format 3";

/* Of any version, and even if the rest is damaged. */
static bool is_profile(const GString *head)
{
    return head->len >= HEADER_SIZE && memcmp(head->str, magic, sizeof magic) == 0 &&
           big_endian((uint8_t *)head->str + HEADER_APPLICATION_ID, 4) == PROFILE_APPLICATION_ID;
}

const struct output_kind profile_kind = {"a takt profile", is_profile};

static bool check_header(struct archive *archive, const uint8_t *bytes, size_t size,
                         struct error *error)
{
    if (size == 0)
        return not_a_profile(archive->path, "it is empty", error);
    if (memcmp(bytes, magic, MIN(size, sizeof magic)) != 0)
        return not_a_profile(archive->path, "it is not an SQLite database", error);
    if (size < HEADER_SIZE)
        return archive_damaged(archive, error, "it is truncated to %zu bytes", size);
    if (big_endian(bytes + HEADER_APPLICATION_ID, 4) != PROFILE_APPLICATION_ID)
        return not_a_profile(archive->path, "it is another program's SQLite database", error);

    unsigned version = archive->version = big_endian(bytes + HEADER_USER_VERSION, 4);
    if (version > PROFILE_FORMAT_VERSION) {
        error_set(error, "the profile '%s' is from a newer takt: its format is version %u, not %d",
                  archive->path, version, PROFILE_FORMAT_VERSION);
        return error_advise(error, "upgrade takt, or record it again with this one");
    }
    if (version == 0)
        return archive_damaged(archive, error, "it has no format version");

    uint32_t page_size = big_endian(bytes + HEADER_PAGE_SIZE, 2);
    size_t whole =
        (size_t)(page_size == 1 ? 65536 : page_size) * big_endian(bytes + HEADER_PAGE_COUNT, 4);
    if (size < whole)
        return archive_damaged(archive, error, "it is truncated to %zu of %zu bytes", size, whole);
    return true;
}

static bool attach(struct archive *archive, struct error *error)
{
    uint8_t *bytes = (uint8_t *)g_mapped_file_get_contents(archive->image);
    size_t size = g_mapped_file_get_length(archive->image);
    if (!check_header(archive, bytes, size, error))
        return false;
    /* Views are off so that a file cannot make a plain SELECT run code of its own. */
    if (sqlite3_open_v2(":memory:", &archive->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) ||
        sqlite3_db_config(archive->database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) ||
        sqlite3_db_config(archive->database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL) ||
        sqlite3_deserialize(archive->database, "main", bytes, (sqlite3_int64)size,
                            (sqlite3_int64)size, SQLITE_DESERIALIZE_READONLY) ||
        sqlite3_exec(archive->database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL))
        return archive_damaged(archive, error, "%s", sqlite3_errmsg(archive->database));
    return true;
}

struct archive *archive_open(const char *path, struct error *error)
{
    struct archive *archive = g_new0(struct archive, 1);
    archive->path = g_strdup(path);
    if (map(archive, error) && attach(archive, error))
        return archive;
    archive_close(archive);
    return NULL;
}

void archive_close(struct archive *archive)
{
    if (!archive)
        return;
    sqlite3_close(archive->database);
    if (archive->image)
        g_mapped_file_unref(archive->image);
    g_free(archive->path);
    g_free(archive);
}
