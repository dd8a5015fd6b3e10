#include "tools/suite/digest.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MIN_CACHED_BYTES = 1 << 20,
    MAX_EXCESS_BYTES = 1 << 20, /* beyond a file's size, which is 0 in /proc */
    COARSEST_TIME_SECONDS = 2,  /* a second change within it could leave a file's times alone */
};

static char *read_digest(int descriptor, off_t expected)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guchar buffer[1 << 16];
    off_t room = expected + MAX_EXCESS_BYTES;
    ssize_t size;
    while ((size = read(descriptor, buffer, sizeof buffer)) > 0 && (room -= size) > 0)
        g_checksum_update(checksum, buffer, size);
    return size == 0 ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

/* No program can set a file's ctime, so a change of its contents always shows here. */
static char *identify(const struct stat *status)
{
    return g_strdup_printf("%ju %ju %jd %jd.%ld ", (uintmax_t)status->st_dev,
                           (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                           (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

static char *cached_digest(const char *path, int descriptor, const struct stat *status)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "takt", "digests", NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    g_autofree char *file = g_build_filename(folder, name, NULL);
    g_autofree char *identity = identify(status);
    g_autofree char *kept = NULL;
    if (g_file_get_contents(file, &kept, NULL, NULL) && g_str_has_prefix(kept, identity) &&
        strlen(kept) == strlen(identity) + strlen(name))
        return g_strdup(kept + strlen(identity));
    bool is_settled = time(NULL) - status->st_ctim.tv_sec > COARSEST_TIME_SECONDS;
    char *digest = read_digest(descriptor, status->st_size);
    if (digest && is_settled && g_mkdir_with_parents(folder, 0700) == 0) {
        g_autofree char *line = g_strconcat(identity, digest, NULL);
        g_file_set_contents_full(file, line, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    }
    return digest;
}

char *digest_file(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    char *digest = NULL;
    if (fstat(descriptor, &status) == 0)
        digest = status.st_size < MIN_CACHED_BYTES ? read_digest(descriptor, status.st_size)
                                                   : cached_digest(path, descriptor, &status);
    close(descriptor);
    return digest;
}
