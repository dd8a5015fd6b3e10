#include "trace/live/program.h"

#include "trace/live/executable.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* As execvp does, this passes over files that are not executable. If there is no other, the first
 * of them is the answer, so that the error can name it. */
static char *search_path(const char *name)
{
    const char *list = getenv("PATH");
    if (!list)
        list = "/bin:/usr/bin";
    g_auto(GStrv) directories = g_strsplit(list[0] ? list : ".", ":", -1);
    g_autofree char *not_executable = NULL;
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *path = g_build_filename(**directory ? *directory : ".", name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        if (access(path, X_OK) == 0)
            return g_steal_pointer(&path);
        if (!not_executable)
            not_executable = g_steal_pointer(&path);
    }
    return g_steal_pointer(&not_executable);
}

static char *locate(const char *name, struct error *error)
{
    char *path = strchr(name, '/') ? g_strdup(name) : search_path(name);
    if (path)
        return path;
    error_set_kind(error, ERROR_PROGRAM_NOT_FOUND, "cannot run %s: command not found in PATH",
                   name[0] ? name : "''");
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        error_advise(error, "for the one in this directory, write ./%s", name);
    return NULL;
}

static bool resolve(struct program *program, const char *path, struct error *error)
{
    char resolved[PATH_MAX];
    struct stat status;
    if (!realpath(path, resolved) || stat(resolved, &status) != 0)
        return error_set_kind(error,
                              errno == ENOENT ? ERROR_PROGRAM_NOT_FOUND : ERROR_PROGRAM_CANNOT_RUN,
                              "cannot run %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN, "cannot run %s: it is %s", path,
                              S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    program->path = g_strdup(resolved);
    return true;
}

static bool check_permission(const char *path, struct error *error)
{
    if (access(path, X_OK) == 0)
        return true;
    error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN, "cannot run %s: it is not executable", path);
    return error_advise(error, "allow it with: chmod +x %s", path);
}

struct program *program_find(const char *name, struct error *error)
{
    g_autofree char *path = locate(name, error);
    if (!path)
        return NULL;
    /* Permission comes last: chmod is no remedy for a file that is not a program. */
    struct program *program = g_new0(struct program, 1);
    if (resolve(program, path, error) && executable_inspect(program, path, error) &&
        check_permission(path, error))
        return program;
    program_free(program);
    return NULL;
}

void program_free(struct program *program)
{
    if (!program)
        return;
    g_free(program->path);
    g_free(program->interpreter);
    g_free(program);
}
