#include "trace/live/exec_plan.h"

#include "trace/live/invocation.h"
#include "trace/live/script.h"
#include "trace/live/sysroot.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

struct request {
    char **places; /* by enum command_place */
    char **environment;
    struct launch launch;
};

static bool read_request(const struct command_text *text, struct request *request,
                         struct error *error)
{
    const volatile struct command_text *shared = text;
    uint32_t bytes = shared->bytes, first_variable = shared->first_variable, count = 0;
    bytes = MIN(bytes, COMMAND_TEXT_BYTES);
    g_autofree char *copy = memcpy(g_malloc0(bytes + 1), text->strings, bytes);
    g_autoptr(GStrvBuilder) places = g_strv_builder_new();
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    for (const char *at = copy; at < copy + bytes; at += strlen(at) + 1, count++)
        g_strv_builder_add(count < COMMAND_ARGUMENTS ? places
                           : count < first_variable  ? arguments
                                                     : variables,
                           at);
    /* Linux gives a program with no arguments an empty name. */
    if (MIN(count, first_variable) <= COMMAND_ARGUMENTS)
        g_strv_builder_add(arguments, "");
    request->places = g_strv_builder_end(places);
    request->launch.arguments = g_strv_builder_end(arguments);
    request->environment = g_strv_builder_end(variables);
    return count >= COMMAND_ARGUMENTS || error_set(error, "the program wrote over its request");
}

static bool can_trace(const struct program *program, const struct tracer_options *first,
                      struct error *error)
{
    const struct arch *arch = first->program->arch;
    const struct launcher *launcher = first->launcher;
    if (program->arch != arch)
        return error_set(error, "%s is for %s, and a profile holds one architecture, here %s",
                         program->path, program->arch->name, arch->name);
    struct stat status;
    if (stat(program->path, &status) == 0 &&
        ((status.st_mode & S_ISUID && status.st_uid != geteuid()) ||
         (status.st_mode & S_ISGID && status.st_gid != getegid())))
        return error_set(error, "%s is set-user-ID or set-group-ID, which %s cannot honour",
                         program->path, launcher->title);
    return !launcher->check_program || launcher->check_program(program, error);
}

static bool put_all(struct command_text *text, char **strings)
{
    while (*strings && command_text_put(text, *strings))
        strings++;
    return !*strings;
}

static bool write_command(const void *tool, const struct tracer_options *options,
                          struct command_text *text, int control_segment, struct error *error)
{
    char sysroot[PATH_MAX];
    if (!sysroot_choose(options->program, options->sysroot, sysroot, error))
        return false;
    struct tracer_command command = invocation_command(tool, options, sysroot, control_segment);
    text->bytes = text->count = 0;
    text->first_variable = g_strv_length(command.arguments);
    bool fits = put_all(text, command.arguments) && put_all(text, command.environment);
    tracer_command_clear(&command);
    return fits || error_set(error, "the arguments of %s are too long", options->program->path);
}

/* A program's first argument is whatever its parent chose, so it counts only as the file's name. */
static char *name_of(const struct request *request, const char *own_path)
{
    const char *file = request->places[COMMAND_NAME], *path = request->places[COMMAND_PATH];
    if (g_str_has_prefix(file, "/dev/fd/") || g_str_has_prefix(file, "/proc/"))
        return g_strdup(path[0] ? path : own_path);
    const char *slash = strrchr(file, '/');
    bool is_bare = slash && strcmp(slash + 1, request->launch.arguments[0]) == 0;
    return g_strdup(is_bare ? slash + 1 : file);
}

struct exec_plan exec_plan_make(const void *tool, const struct tracer_options *first,
                                struct command_text *text, const char *own_path,
                                int control_segment)
{
    struct request request = {0};
    struct program *program = NULL;
    struct error error;
    g_auto(GStrv) name = g_new0(char *, 2);
    if (read_request(text, &request, &error)) {
        name[0] = name_of(&request, own_path);
        const char *path = request.places[COMMAND_PATH];
        request.launch.path = g_strdup(path[0] ? path : own_path);
        if (script_follow(&request.launch, request.places[COMMAND_NAME],
                          request.places[COMMAND_DIRECTORY], &error))
            program = program_find(request.launch.path, &error);
    }
    struct tracer_options options = *first;
    options.follows_exec = true;
    options.program = program;
    options.arguments = request.launch.arguments;
    options.environment = request.environment;
    struct exec_plan plan = {0};
    if (program && can_trace(program, first, &error) &&
        write_command(tool, &options, text, control_segment, &error)) {
        plan.path = g_strdup(program->path);
        plan.arguments = first->keeps_exec_arguments ? g_steal_pointer(&request.launch.arguments)
                                                     : g_steal_pointer(&name);
    } else {
        plan.refusal = g_strdup(error.message);
    }
    program_free(program);
    launch_clear(&request.launch);
    g_strfreev(request.places);
    g_strfreev(request.environment);
    return plan;
}
