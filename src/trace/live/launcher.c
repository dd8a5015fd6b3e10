#include "trace/live/launcher.h"

#include "base/memory_limit.h"

#include <errno.h>

char *launcher_find_file(const char *name, const char *title, struct error *error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (!self) {
        error_set(error, "cannot find takt's %s, as /proc is not mounted", title);
        return NULL;
    }
    g_autofree char *directory = g_path_get_dirname(self);
    g_autofree char *beside = g_build_filename(directory, name, NULL);
    if (g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&beside);
    g_autofree char *folder = g_canonicalize_filename("../lib/takt", directory);
    g_autofree char *installed = g_build_filename(folder, name, NULL);
    if (g_file_test(installed, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&installed);
    error_set(error, "takt's %s %s is missing, and so is %s", title, beside, installed);
    error_advise(error, "`make` builds it, and `make install` installs it");
    return NULL;
}

char *launcher_last_words(int log)
{
    char tail[512] = "";
    off_t start = lseek(log, 0, SEEK_END) - (off_t)(sizeof tail - 1);
    if (pread(log, tail, sizeof tail - 1, MAX(start, 0)) <= 0)
        return g_strdup("it gave no reason");
    const char *newline = strrchr(g_strchomp(tail), '\n');
    return g_strdup(newline ? newline + 1 : tail);
}

static bool log_tells_of_memory(int log)
{
    char tail[1024] = "";
    off_t start = lseek(log, 0, SEEK_END) - (off_t)(sizeof tail - 1);
    if (pread(log, tail, sizeof tail - 1, MAX(start, 0)) <= 0)
        return false;
    if (strstr(tail, "Cannot allocate memory") || strstr(tail, "failed to allocate"))
        return true;
    /* The loader's words, and QEMU's for a 32-bit program's addresses. Each has other causes. */
    return memory_limit_is_set() &&
           (strstr(tail, "failed to map segment") || strstr(tail, "Unable to reserve"));
}

/* An exec that finds no room for its program has nothing to return to, so Linux sends SIGSEGV. */
static bool did_not_fit(const struct run_remains *remains)
{
    return remains->signal == SIGSEGV && !remains->control->plugin_loaded && memory_limit_is_set();
}

bool launcher_check_memory(const char *title, const struct run_remains *remains,
                           struct error *error)
{
    if (remains->doorbell->ran_out_of_memory || remains->doorbell->attach_errno == ENOMEM)
        error_set_kind(error, ERROR_OUT_OF_MEMORY, "out of memory in %s, as the program ran",
                       title);
    else if (!remains->control->program_started &&
             (log_tells_of_memory(remains->log) || did_not_fit(remains)))
        error_set_kind(error, ERROR_OUT_OF_MEMORY, "out of memory in %s, as it started", title);
    else
        return true;
    memory_limit_advise(error->advice, sizeof error->advice);
    return false;
}
