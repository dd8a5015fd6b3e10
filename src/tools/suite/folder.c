#include "tools/suite/folder.h"

#include "base/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

json_t *folder_read(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    json_t *document = json_load_file(path, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(document, "schema_version"));
    if (version >= 1 && version <= FOLDER_VERSION)
        return document;
    json_decref(document);
    return NULL;
}

bool folder_write(const char *folder, const char *name, json_t *document, struct error *error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    json_object_set_new(document, "schema_version", json_integer(FOLDER_VERSION));
    g_autofree char *text = json_dumps(document, JSON_INDENT(2));
    return atomic_file_write(path, text, strlen(text), error);
}

void folder_remove(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    unlink(path);
}

void folder_rename(const char *folder, const char *from, const char *to)
{
    g_autofree char *old_path = g_build_filename(folder, from, NULL);
    g_autofree char *new_path = g_build_filename(folder, to, NULL);
    (void)rename(old_path, new_path);
}

int folder_lock(const char *folder, bool waits, struct error *error)
{
    g_autofree char *path = g_build_filename(folder, "lock", NULL);
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0)
        return descriptor;
    if (errno == EWOULDBLOCK)
        error_set(error, "another takt is running a suite in '%s'", folder);
    else
        error_set(error, "cannot lock '%s': %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

bool result_is_success(const json_t *result)
{
    return json_is_null(json_object_get(result, "failure"));
}
