#include "trace/live/invocation.h"

#include "base/texts.h"
#include "trace/format/watched.h"
#include "trace/live/hermetic.h"

uint64_t invocation_stack_bytes(const struct tracer_options *options)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    return stack_bytes_for(limit.rlim_cur, options->program->arch->word_bytes,
                           options->is_hermetic);
}

static GPtrArray *list_agent_arguments(const struct tracer_options *options,
                                       const struct hermetic_names *names, const char *sysroot,
                                       int control_segment)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    texts_add(list, CONTROL_ARGUMENT "%d", control_segment);
    char directory[PATH_MAX];
    if (options->is_hermetic && hermetic_hides_paths() && getcwd(directory, sizeof directory))
        texts_add(list, HERMETIC_START_ARGUMENT "%s", directory);
    if (names->directory)
        texts_add(list, HERMETIC_PROGRAM_ARGUMENT "%s", names->directory);
    if (watched_segment() >= 0)
        texts_add(list, WATCH_ARGUMENT "%d", watched_segment());
    if (sysroot[0])
        texts_add(list, WATCH_SYSROOT_ARGUMENT "%s", sysroot);
    g_ptr_array_add(list, NULL);
    return list;
}

struct tracer_command invocation_command(const void *tool, const struct tracer_options *options,
                                         const char *sysroot, int control_segment)
{
    struct hermetic_names names = {0};
    if (options->is_hermetic)
        names = hermetic_names_of(options->program, options->arguments[0], !options->follows_exec);
    g_autoptr(GPtrArray) agent = list_agent_arguments(options, &names, sysroot, control_segment);
    g_autofree char *stack = g_strdup_printf("%" G_GUINT64_FORMAT, invocation_stack_bytes(options));
    g_auto(GStrv) arguments = g_strdupv((char **)options->arguments);
    if (names.name) {
        g_free(arguments[0]);
        arguments[0] = g_strdup(names.name);
    }
    char *const *environment = options->environment ? options->environment : environ;
    g_autofree char *padding = options->is_hermetic && !options->follows_exec
                                   ? hermetic_padding(&names, arguments + 1, environment)
                                   : NULL;
    struct invocation invocation = {.stack_bytes = stack,
                                    .agent_arguments = (char **)agent->pdata,
                                    .sysroot = sysroot,
                                    .path = names.path ? names.path : options->program->path,
                                    .arguments = arguments,
                                    .environment = environment,
                                    .padding = padding};
    struct tracer_command command = options->launcher->command(tool, options, &invocation);
    hermetic_names_clear(&names);
    return command;
}

void tracer_command_clear(struct tracer_command *command)
{
    g_strfreev(command->arguments);
    g_strfreev(command->environment);
}
