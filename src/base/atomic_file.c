#include "base/atomic_file.h"

#include "base/paths.h"
#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or an errno. A mode of 0 means that there is no file yet. */
static int inspect(const char *path, mode_t *mode)
{
    struct stat status;
    *mode = 0;
    if (stat(path, &status) != 0)
        return errno == ENOENT && *path && !g_str_has_suffix(path, "/") ? 0 : errno;
    *mode = status.st_mode;
    if (S_ISDIR(*mode))
        return EISDIR;
    return access(path, W_OK) == 0 ? 0 : errno;
}

static bool is_replaceable(mode_t mode)
{
    return mode == 0 || S_ISREG(mode);
}

int atomic_file_open(struct atomic_file *file, const char *path)
{
    *file = (struct atomic_file){0};
    mode_t mode;
    int descriptor, failure = inspect(path, &mode);
    if (failure)
        return failure;
    if (is_replaceable(mode)) {
        file->target = path_follow_links(path);
        g_autofree char *folder = g_path_get_dirname(file->target);
        file->temporary = temporary_file_new(folder, &descriptor);
        if (file->temporary && mode != 0)
            fchmod(descriptor, mode & 0777); /* fails only where files have no permissions */
    } else {
        descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    }
    if (descriptor < 0)
        return errno;
    file->stream = fdopen(descriptor, "w");
    if (file->stream)
        return 0;
    close(descriptor);
    return ENOMEM;
}

int atomic_file_close(struct atomic_file *file, const void *data, size_t size)
{
    int failure = size && fwrite(data, size, 1, file->stream) != 1 ? errno : 0;
    if (fclose(g_steal_pointer(&file->stream)) != 0 && !failure)
        failure = errno;
    return failure;
}

int atomic_file_commit(struct atomic_file *file)
{
    return !file->temporary || rename(file->temporary, file->target) == 0 ? 0 : errno;
}

void atomic_file_clear(struct atomic_file *file)
{
    if (file->stream)
        (void)fclose(file->stream);
    temporary_remove(file->temporary);
    g_free(file->target);
    *file = (struct atomic_file){0};
}

bool atomic_file_explain(const char *path, int failure, struct error *error)
{
    error_set(error, "cannot write '%s': %s", path, strerror(failure));
    if (failure == ENOSPC || failure == EDQUOT)
        return error_advise(error, "free some space, or choose another file");
    if (failure == ENOENT)
        return error_advise(error, "create its directory, or choose another file");
    return error_advise(error, "choose another file");
}

static bool write_whole(const char *path, const void *data, size_t size, bool commits,
                        struct error *error)
{
    struct atomic_file file;
    int failure = atomic_file_open(&file, path);
    if (!failure)
        failure = atomic_file_close(&file, data, size);
    if (!failure && commits)
        failure = atomic_file_commit(&file);
    atomic_file_clear(&file);
    return !failure || atomic_file_explain(path, failure, error);
}

bool atomic_file_write(const char *path, const void *data, size_t size, struct error *error)
{
    return write_whole(path, data, size, true, error);
}

bool atomic_file_can_write(const char *path, struct error *error)
{
    mode_t mode;
    int failure = inspect(path, &mode);
    if (failure)
        return atomic_file_explain(path, failure, error);
    /* A full disk still has room for an empty file, so write a byte. */
    return !is_replaceable(mode) || write_whole(path, "", 1, false, error);
}
