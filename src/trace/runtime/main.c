/* Takes the command of trace/format/runtime_command.h, and starts the program. */
#include "trace/agent/ending.h"
#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/agent/inputs.h"
#include "trace/agent/process.h"
#include "trace/agent/watch.h"
#include "trace/format/runtime_command.h"
#include "trace/runtime/files.h"
#include "trace/runtime/first_stack.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/limits.h"
#include "trace/runtime/memory.h"
#include "trace/runtime/proc_files.h"
#include "trace/runtime/processor.h"
#include "trace/runtime/system_calls.h"
#include "trace/runtime/threads.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TARGET "x86_64"

struct command {
    uint64_t stack_bytes;
    char **settings; /* NAME=VALUE, of which the first is the control segment */
    int setting_count;
    const char *path;
    char **arguments;
};

static _Noreturn void fail(const char *what)
{
    if (what)
        (void)fprintf(stderr, "%s: %s\n", what, strerror(errno));
    ending_note_exit(EXIT_FAILURE);
    _Exit(EXIT_FAILURE);
}

static const char *setting(const struct command *command, const char *name)
{
    for (int i = 0; i < command->setting_count; i++)
        if (strncmp(command->settings[i], name, strlen(name)) == 0)
            return command->settings[i] + strlen(name);
    return NULL;
}

static bool read_command(int argc, char **argv, struct command *command)
{
    const int first = 3;
    int end = first;
    while (end < argc && strcmp(argv[end], "--") != 0)
        end++;
    if (end + 2 >= argc || strcmp(argv[1], STACK_OPTION) != 0)
        return false;
    *command = (struct command){strtoull(argv[2], NULL, 10), argv + first, end - first,
                                argv[end + 1], argv + end + 2};
    return command->stack_bytes >= STACK_USUAL_BYTES && setting(command, CONTROL_ARGUMENT);
}

static char **program_environment(void)
{
    const size_t prefix = strlen(RUNTIME_VARIABLE_PREFIX);
    size_t count = 0;
    while (environ[count])
        count++;
    char **variables = (char **)calloc(count + 1, sizeof *variables), **next = variables;
    for (size_t i = 0; variables && i < count; i++) {
        /* QEMU 7.2 reverses them, and a hermetic program is to find the same stack under both. */
        char *variable = environ[host.settings.is_hermetic ? count - 1 - i : i];
        if (strncmp(variable, RUNTIME_VARIABLE_PREFIX, prefix) == 0)
            *next++ = variable + prefix;
    }
    return variables;
}

static uintptr_t on_start(uintptr_t guest_base)
{
    return guest_base + layout.stack_top;
}

static void prepare_agent(const struct command *command)
{
    int segment = (int)strtol(setting(command, CONTROL_ARGUMENT), NULL, 10);
    if (!process_prepare(segment, (struct process_hooks){on_start, system_call_follow_exec}))
        fail("cannot reach takt, or it is of another version");
    syscalls_prepare(TARGET);
    inputs_prepare(TARGET);
    if (host.settings.has_origin &&
        !hermetic_prepare(TARGET, command->setting_count, command->settings))
        fail("cannot hold the program's directory open");
    if (host.settings.is_hermetic) {
        inputs_note_fixed_counter();
        inputs_note_fixed_ids();
    }
    if (host.settings.is_hermetic && !ids_prepare())
        fail("cannot attach the table of process IDs");
    if (!watch_prepare(TARGET, command->setting_count, command->settings))
        fail("cannot reach the suite's worker");
}

/* Returns the first instruction's address. */
static uint64_t load(const struct command *command)
{
    struct loaded_program program;
    if (!files_prepare(command->path, setting(command, RUNTIME_SYSROOT_ARGUMENT)))
        fail(command->path);
    if (!loader_load(command->path, &program))
        fail(NULL);
    char **environment = program_environment();
    if (!environment || !first_stack_build(command->stack_bytes, &program, command->path,
                                           command->arguments, environment))
        fail("cannot map the program's stack");
    free((void *)environment);
    proc_files_publish(command->path);
    return program.start;
}

int main(int argc, char **argv)
{
    struct command command;
    if (!read_command(argc, argv, &command)) {
        (void)fputs(RUNTIME_NAME " is a part of takt; use `takt run`\n", stderr);
        return EXIT_FAILURE;
    }
    prepare_agent(&command);
    struct translator_setup setup = {.access_at = memory_code_access,
                                     .xcr0 = processor_xcr0(),
                                     .xsave_bytes = processor_xsave_bytes(),
                                     .answers_random = host.settings.has_origin};
    if (!memory_prepare() || !translator_prepare(&setup))
        fail("cannot map memory for translated code");
    uint64_t start = load(&command);
    limits_prepare();
    threads_start(start, first_stack.pointer);
}
