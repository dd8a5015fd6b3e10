#include "trace/live/script.h"

#include "trace/format/watched.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

enum {
    LINE_BYTES = 256, /* that Linux reads */
    MAX_SCRIPTS = 5,  /* that it lets interpret one another */
};

#define BLANKS " \t"

static bool read_line(const char *path, char line[LINE_BYTES])
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || access(path, X_OK) != 0)
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, line, LINE_BYTES - 1);
    close(file);
    line[MAX(size, 0)] = '\0';
    size_t end = strcspn(line, "\n");
    while (end && strchr(BLANKS, line[end - 1]))
        end--;
    line[end] = '\0';
    return g_str_has_prefix(line, "#!");
}

static bool refuse_interpreter(const char *name, const char *interpreter, struct error *error)
{
    g_autofree char *shown = g_strescape(interpreter, NULL);
    error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN,
                   "cannot run the script %s: its interpreter '%s' does not exist", name, shown);
    if (g_str_has_suffix(interpreter, "\r"))
        error_advise(error, "its lines end in CRLF, which Linux does not accept; convert it");
    return false;
}

/* All that follows the interpreter is one argument. */
static bool interpret(struct launch *launch, char *line, const char *name, const char *directory,
                      struct error *error)
{
    char *interpreter = line + strspn(line, BLANKS);
    char *end = interpreter + strcspn(interpreter, BLANKS);
    const char *option = end + strspn(end, BLANKS);
    *end = '\0';
    g_autofree char *path = g_path_is_absolute(interpreter)
                                ? g_strdup(interpreter)
                                : g_build_filename(directory ? directory : ".", interpreter, NULL);
    watched_note(WATCH_CONTENTS, path);
    if (!*interpreter || !g_file_test(path, G_FILE_TEST_EXISTS))
        return refuse_interpreter(name, interpreter, error);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, interpreter);
    if (*option)
        g_strv_builder_add(words, option);
    g_strv_builder_add(words, name);
    g_strv_builder_addv(words, (const char **)launch->arguments + 1);
    launch_clear(launch);
    *launch = (struct launch){g_steal_pointer(&path), g_strv_builder_end(words)};
    return true;
}

bool script_follow(struct launch *launch, const char *name, const char *directory,
                   struct error *error)
{
    char line[LINE_BYTES];
    for (unsigned depth = 0; read_line(launch->path, line); depth++) {
        if (depth == MAX_SCRIPTS)
            return error_set_kind(error, ERROR_PROGRAM_CANNOT_RUN,
                                  "cannot run the script %s: its interpreters are scripts, more "
                                  "than %d deep",
                                  name, MAX_SCRIPTS);
        if (!interpret(launch, line + strlen("#!"), depth ? launch->arguments[0] : name, directory,
                       error))
            return false;
    }
    return true;
}

bool script_follow_command(struct launch *launch, char *const *command, struct error *error)
{
    watched_note(WATCH_PROGRAM, command[0]);
    *launch = (struct launch){g_strdup(command[0]), g_strdupv((char **)command)};
    g_autofree char *found =
        strchr(command[0], '/') ? g_strdup(command[0]) : g_find_program_in_path(command[0]);
    char line[LINE_BYTES];
    if (!found || !read_line(found, line))
        return true;
    g_free(launch->path);
    launch->path = g_strdup(found);
    return script_follow(launch, found, NULL, error);
}

void launch_clear(struct launch *launch)
{
    g_clear_pointer(&launch->path, g_free);
    g_clear_pointer(&launch->arguments, g_strfreev);
}
