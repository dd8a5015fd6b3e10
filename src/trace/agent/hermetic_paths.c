/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic_paths.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/machine_files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char start_directory[PATH_MAX], program_directory[PATH_MAX]; /* empty without an alias */

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool hold(const char *directory, int descriptor)
{
    if (!directory[0])
        return true;
    int opened = open(directory, O_PATH | O_DIRECTORY);
    if (opened < 0 || opened == descriptor)
        return opened >= 0;
    bool is_held = dup2(opened, descriptor) >= 0;
    close(opened);
    return is_held;
}

char *paths_realpath(const char *path, char *resolved)
{
    if (!after(path, HERMETIC_PROGRAM_ALIAS "/") || strlen(path) >= PATH_MAX)
        return realpath(path, resolved);
    return resolved ? memcpy(resolved, path, strlen(path) + 1) : strdup(path);
}

bool paths_prepare(int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        const char *start = after(argv[i], HERMETIC_START_ARGUMENT);
        const char *program = after(argv[i], HERMETIC_PROGRAM_ARGUMENT);
        if (start || program)
            (void)snprintf(start ? start_directory : program_directory, PATH_MAX, "%s",
                           start ? start : program);
    }
    if (!hold(start_directory, HERMETIC_START_DESCRIPTOR))
        start_directory[0] = '\0'; /* the program has removed it */
    return hold(program_directory, HERMETIC_PROGRAM_DESCRIPTOR);
}

long paths_getcwd(char *buffer, size_t size)
{
    char real[PATH_MAX];
    if (!getcwd(real, sizeof real))
        return -1;
    const char *rest = start_directory[0] ? after(real, start_directory) : NULL;
    bool is_inside = rest && (!rest[0] || rest[0] == '/');
    int length = is_inside ? snprintf(buffer, size, HERMETIC_START_ALIAS "%s", rest)
                           : snprintf(buffer, size, "%s", real);
    if ((size_t)length < size)
        return length + 1;
    errno = ERANGE;
    return -1;
}

static void after_open(const char *path)
{
    if (!machine_file_is_fixed(path) &&
        (after(path, "/sys/") || (after(path, "/proc/") && !after(path, HERMETIC_DESCRIPTORS))))
        hermetic_leak(LEAK_MACHINE_FILE);
}

/* The path of a call that may show how the program treats an alias; else NULL. */
static const char *path_of(const struct guest_call *call)
{
    switch (call->kind) {
    case GUEST_OPEN:
    case GUEST_STAT:
    case GUEST_LSTAT:
    case GUEST_CHDIR:
    case GUEST_READLINK:
        return guest_argument(call, 0);
    case GUEST_OPENAT:
    case GUEST_FSTATAT:
    case GUEST_STATX:
    case GUEST_READLINKAT:
        return guest_argument(call, 1);
    default:
        return NULL;
    }
}

void paths_leave_syscall(const struct guest_call *call, int64_t result)
{
    if (call->kind == GUEST_CLOSE_RANGE ||
        (call->kind == GUEST_CLOSE && (int)call->arguments[0] >= HERMETIC_START_DESCRIPTOR)) {
        hold(start_directory, HERMETIC_START_DESCRIPTOR);
        hold(program_directory, HERMETIC_PROGRAM_DESCRIPTOR);
    }
    const char *path = result >= 0 || result == -ENOENT ? path_of(call) : NULL;
    if (!path)
        return;
    const char *descriptor = after(path, HERMETIC_DESCRIPTORS);
    bool reads_link = call->kind == GUEST_READLINK || call->kind == GUEST_READLINKAT;
    if (descriptor && descriptor[0] && !isdigit((unsigned char)descriptor[0]))
        hermetic_leak(LEAK_ALIAS_PARENT);
    else if (result >= 0 && (call->kind == GUEST_OPEN || call->kind == GUEST_OPENAT))
        after_open(path);
    else if (reads_link &&
             (!strcmp(path, HERMETIC_START_ALIAS) || !strcmp(path, HERMETIC_PROGRAM_ALIAS)))
        hermetic_leak(LEAK_REAL_PATH);
}
