/* SPDX-License-Identifier: MIT */
#include "trace/agent/exec.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/agent/stack_limit.h"
#include "trace/calls/guest_memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

static bool put_list(struct command_text *text, const struct exec_call *call, uint64_t list)
{
    for (uint64_t pointer; list; list += host.settings.word_bytes) {
        if (!guest_read(guest_pointer(call->guest_base, list), host.settings.word_bytes, &pointer))
            return false;
        if (!pointer)
            break;
        const char *string = guest_string(guest_pointer(call->guest_base, pointer));
        if (!string || !command_text_put(text, string))
            return false;
    }
    return true;
}

static bool put_paths(struct command_text *text, const struct exec_call *call)
{
    const char *given = guest_string(guest_pointer(call->guest_base, call->path));
    if (!given || (!given[0] && !(call->flags & AT_EMPTY_PATH)))
        return false;
    char name[PATH_MAX], path[PATH_MAX], directory[PATH_MAX], emulator[PATH_MAX];
    int length = given[0] == '/' || call->directory == AT_FDCWD
                     ? snprintf(name, sizeof name, "%s", given)
                     : snprintf(name, sizeof name, "/dev/fd/%d%s%s", call->directory,
                                given[0] ? "/" : "", given);
    if (length >= (int)sizeof name || access(name, X_OK) != 0 || !realpath(name, path))
        return false;
    /* To the guest, /proc/self/exe is its own program. */
    if (!strncmp(name, "/proc/", strlen("/proc/")) && realpath("/proc/self/exe", emulator) &&
        strcmp(path, emulator) == 0)
        path[0] = '\0';
    return command_text_put(text, name) && command_text_put(text, path) &&
           command_text_put(text, getcwd(directory, sizeof directory) ? directory : "/");
}

static bool describe(struct command_text *text, const struct exec_call *call)
{
    text->bytes = text->count = 0;
    if (!put_paths(text, call) || !put_list(text, call, call->arguments))
        return false;
    text->first_variable = text->count;
    return put_list(text, call, call->environment);
}

/* A tracer's warnings as it starts are not the program's, so stderr waits in another descriptor. */
static void exec_quietly(char **arguments, char **environment, struct control *successor)
{
    int flags = fcntl(STDERR_FILENO, F_GETFD);
    int kept = fcntl(STDERR_FILENO, flags ? F_DUPFD_CLOEXEC : F_DUPFD, STDERR_FILENO + 1);
    if (flags >= 0 && kept < 0)
        return;
    successor->settings.program_stderr = flags ? -1 : kept;
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0 && nowhere != STDERR_FILENO) {
        dup2(nowhere, STDERR_FILENO);
        close(nowhere);
    }
    execve(arguments[0], arguments, environment);
    close(STDERR_FILENO);
    if (kept >= 0) {
        dup3(kept, STDERR_FILENO, flags ? O_CLOEXEC : 0);
        close(kept);
    }
}

static void start_successor(struct command_text *text, struct control *successor)
{
    char **strings = calloc(text->count + 2, sizeof *strings);
    if (!strings)
        return;
    char *next = text->strings;
    for (uint32_t i = 0; i < text->count; i++, next += strlen(next) + 1)
        strings[i + (i >= text->first_variable)] = next;
    /* The host knows only the limit on the stack that the run began with. */
    char stack_bytes[sizeof "18446744073709551615"];
    (void)snprintf(stack_bytes, sizeof stack_bytes, "%" PRIu64, successor->settings.stack_bytes);
    if (text->first_variable > 2 && strings[1] && strcmp(strings[1], STACK_OPTION) == 0)
        strings[2] = stack_bytes;
    if (strings[0])
        exec_quietly(strings, strings + text->first_variable + 1, successor);
    free((void *)strings);
}

void exec_follow(const struct exec_call *call, const sigset_t *mask)
{
    host_lock_requests();
    struct command_text *text = &host.control->command;
    struct control *successor = describe(text, call) ? host_request_successor() : NULL;
    if (successor) {
        successor->settings.origin.state = hermetic_state();
        stack_limit_hand_on(&successor->settings);
        successor->settings.space_limit = call->space_limit;
        successor->settings.data_limit = call->data_limit;
        successor->mask_after_exec = *mask;
        successor->has_mask_after_exec = true;
        start_successor(text, successor);
        atomic_store(&successor->plugin_loaded, 1); /* so that the host awaits it no longer */
        shmdt(successor);
    }
    host_unlock_requests();
}
