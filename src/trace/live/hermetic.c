#include "trace/live/hermetic.h"

#include "base/texts.h"
#include "trace/format/hermetic.h"

#include <glib.h>
#include <stdlib.h>

#define PADDING "TAKT_PADDING="

enum {
    PADDED_BYTES = 1024
};

char **hermetic_kept_names(void)
{
    const char *list = g_getenv(HERMETIC_KEEP);
    return g_strsplit_set(list ? list : "", ", \t\r\n", -1);
}

bool hermetic_hides_paths(void)
{
    g_auto(GStrv) kept = hermetic_kept_names();
    return !g_strv_contains((const char *const *)kept, "PWD");
}

char **hermetic_environment(void)
{
    /* Python's first run would otherwise leave compiled files, which spare the second work. */
    char *fixed[] = {"HOME=/nonexistent",         "LC_ALL=C.UTF-8", "PATH=/usr/bin:/bin",
                     "PYTHONDONTWRITEBYTECODE=1", "TZ=UTC0",        NULL};
    char **environment = g_strdupv(fixed);
    g_auto(GStrv) kept = hermetic_kept_names();
    for (char **name = kept; *name; name++)
        if (**name && !strchr(*name, '=') && g_getenv(*name))
            environment = g_environ_setenv(environment, *name, g_getenv(*name), true);
    qsort((void *)environment, g_strv_length(environment), sizeof *environment, texts_compare);
    return environment;
}

/* These lie in the same place on every machine, and many find their files from that. */
static bool is_installed(const char *path)
{
    return g_str_has_prefix(path, "/usr/") || g_str_has_prefix(path, "/bin/") ||
           g_str_has_prefix(path, "/sbin/");
}

/* A program may look for itself in PATH, which is no longer the one that takt searched. */
static char *name_without_path(const char *name)
{
    char *found = strchr(name, '/') ? NULL : g_find_program_in_path(name);
    if (found && g_str_has_prefix(found, "/bin/")) {
        g_autofree char *merged = g_strconcat("/usr", found, NULL);
        if (g_file_test(merged, G_FILE_TEST_IS_EXECUTABLE)) {
            g_free(found);
            return g_steal_pointer(&merged);
        }
    }
    return found ? found : g_strdup(name);
}

struct hermetic_names hermetic_names_of(const struct program *program, const char *name,
                                        bool is_first)
{
    struct hermetic_names names = {.name = is_first ? name_without_path(name) : g_strdup(name)};
    if (is_installed(program->path) || !hermetic_hides_paths()) {
        names.path = g_strdup(program->path);
        return names;
    }
    const char *file = strrchr(program->path, '/');
    names.directory = g_path_get_dirname(program->path);
    names.path = g_strconcat(HERMETIC_PROGRAM_ALIAS, file, NULL);
    /* Through a link or under another name, a program may act otherwise. */
    if (g_str_has_suffix(names.name, file) && !g_file_test(names.name, G_FILE_TEST_IS_SYMLINK)) {
        g_free(names.name);
        names.name = g_strdup(names.path);
    }
    return names;
}

void hermetic_names_clear(struct hermetic_names *names)
{
    g_free(names->directory);
    g_free(names->path);
    g_free(names->name);
}

static size_t bytes_of(char *const *strings)
{
    size_t bytes = 0;
    for (; *strings; strings++)
        bytes += strlen(*strings) + 1;
    return bytes;
}

char *hermetic_padding(const struct hermetic_names *names, char *const *arguments,
                       char *const *environment)
{
    char *own[] = {names->path, names->name, PADDING, NULL};
    size_t bytes = bytes_of(own) + bytes_of(arguments) + bytes_of(environment);
    g_autofree char *filling = g_strnfill(PADDED_BYTES - bytes % PADDED_BYTES, '.');
    return g_strconcat(PADDING, filling, NULL);
}
