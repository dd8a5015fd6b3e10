#include "trace/live/sysroot.h"

#include "trace/format/watched.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>

static bool has_loader(const char *root, const struct program *program)
{
    g_autofree char *path = g_strconcat(root, program->interpreter, NULL);
    watched_note(WATCH_CONTENTS, path);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool check_requested(const struct program *program, const char *requested, char *sysroot,
                            struct error *error)
{
    watched_note(WATCH_PRESENCE, requested);
    if (!realpath(requested, sysroot))
        return error_set(error, "cannot use the sysroot %s: %s", requested, strerror(errno));
    if (!g_file_test(sysroot, G_FILE_TEST_IS_DIR))
        return error_set(error, "the sysroot %s is not a directory", requested);
    /* A tracer would quietly take the host's loader instead. */
    if (program->interpreter && !has_loader(sysroot, program)) {
        error_set(error, "the sysroot %s lacks %s, the loader that %s needs", requested,
                  program->interpreter, program->path);
        return error_advise(error, "give --sysroot the directory that is / to the program");
    }
    return true;
}

bool sysroot_is_from_variable(const struct program *program)
{
    const char *root = getenv(SYSROOT_VARIABLE);
    if (root)
        watched_note(WATCH_PRESENCE, root);
    return root && g_file_test(root, G_FILE_TEST_IS_DIR) &&
           (!program->interpreter || has_loader(root, program));
}

bool sysroot_choose(const struct program *program, const char *requested, char sysroot[PATH_MAX],
                    struct error *error)
{
    sysroot[0] = '\0';
    if (!requested && sysroot_is_from_variable(program))
        requested = getenv(SYSROOT_VARIABLE);
    if (requested)
        return check_requested(program, requested, sysroot, error);
    if (!program->interpreter || has_loader("", program))
        return true;

    g_autofree char *cross = g_strconcat("/usr/", program->arch->gnu_triple, NULL);
    if (has_loader(cross, program)) {
        g_strlcpy(sysroot, cross, PATH_MAX);
        return true;
    }
    error_set(error, "%s needs the loader %s, which is neither in / nor in the sysroot %s%s",
              program->path, program->interpreter, cross,
              getenv(SYSROOT_VARIABLE) ? ", nor in $" SYSROOT_VARIABLE : "");
    if (program->arch == arch_of_host())
        return error_advise(error, "give --sysroot a directory that holds it, or link statically");
    return error_advise(error,
                        "install the libraries (`apt install libc6-%s-cross`), or give "
                        "--sysroot a directory that holds them",
                        program->arch->debian_name);
}
