/* SPDX-License-Identifier: MIT */
#include "trace/agent/watch.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/agent/syscalls.h"
#include "trace/calls/guest_memory.h"
#include "trace/format/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/net.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/un.h>

enum {
    JOINED_BYTES = 2 * PATH_MAX + 2
};

static struct watch *watch;
static struct open_flags open_flags;
static char sysroot[PATH_MAX];
static uintptr_t guest_base;
static bool is_located;

static THREAD_LOCAL struct {
    struct path_call kind;
    uint64_t arguments[6];
} call;

bool watch_prepare(const char *target, int argc, char **argv)
{
    int segment = -1;
    for (int i = 0; i < argc; i++) {
        if (!strncmp(argv[i], WATCH_ARGUMENT, strlen(WATCH_ARGUMENT)))
            segment = (int)strtol(argv[i] + strlen(WATCH_ARGUMENT), NULL, 10);
        if (!strncmp(argv[i], WATCH_SYSROOT_ARGUMENT, strlen(WATCH_SYSROOT_ARGUMENT)))
            (void)snprintf(sysroot, sizeof sysroot, "%s", argv[i] + strlen(WATCH_SYSROOT_ARGUMENT));
    }
    if (segment < 0)
        return true;
    struct watch *attached = shmat(segment, NULL, 0);
    if ((intptr_t)attached == -1)
        return false;
    atomic_fetch_add(&attached->plugins, 1);
    /* What takt started may be a script that wraps this. */
    char emulator[PATH_MAX];
    if (realpath("/proc/self/exe", emulator))
        watch_post(attached, WATCH_CONTENTS, emulator);
    open_flags = syscalls_open_flags();
    if (syscalls_are_known(target))
        watch = attached;
    else
        atomic_store(&attached->gap, GAP_ARCHITECTURE);
    return true;
}

void watch_locate_guest(uintptr_t base)
{
    if (!is_located)
        guest_base = base;
    is_located = true;
}

static const char *in_guest(uint64_t address)
{
    return guest_pointer(guest_base, address);
}

/* Puts the link's target before `rest`, which may lie in `path`. False for a pipe or the like. */
static bool join_link(const char *link, const char *rest, char path[JOINED_BYTES])
{
    char joined[JOINED_BYTES];
    ssize_t size = readlink(link, joined, PATH_MAX);
    if (size < 0 && errno != ENOENT)
        atomic_store(&watch->gap, GAP_PATH);
    if (size <= 0 || joined[0] != '/')
        return false;
    (void)snprintf(joined + size, sizeof joined - size, "%s%s", *rest ? "/" : "", rest);
    memcpy(path, joined, strlen(joined) + 1);
    return true;
}

static bool join_directory(int directory, const char *rest, char path[JOINED_BYTES])
{
    char link[64] = "/proc/thread-self/cwd";
    if (directory != AT_FDCWD)
        (void)snprintf(link, sizeof link, "/proc/thread-self/fd/%d", directory);
    return join_link(link, rest, path);
}

/* A path through one of a process's links, as --hermetic's directories are, would mean something
 * else to the worker. */
static bool leave_process_links(char path[JOINED_BYTES])
{
    static const char *const links[] = {"/proc/%*[^/]/fd/%*[0-9]/%n", "/dev/fd/%*[0-9]/%n",
                                        "/proc/%*[^/]/cwd/%n", "/proc/%*[^/]/root/%n"};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
        int length = 0;
        (void)sscanf(path, links[i], &length);
        if (!length)
            continue;
        path[length - 1] = '\0';
        return join_link(path, path + length, path);
    }
    return true;
}

static void post(enum watch_event event, int directory, const char *given)
{
    char path[JOINED_BYTES];
    if (given[0] == '/' && sysroot[0] && event < WATCH_EMPTIED) {
        (void)snprintf(path, sizeof path, "%s%s", sysroot, given);
        watch_post(watch, event, path);
    }
    (void)snprintf(path, sizeof path, "%s", given);
    if ((given[0] == '/' || join_directory(directory, given, path)) && leave_process_links(path))
        watch_post(watch, event, path);
}

static void post_argument(enum watch_event event, unsigned index)
{
    const char *given = guest_string(in_guest(call.arguments[index]));
    /* An empty path stands for a descriptor, whose path was told when it was opened. */
    if (given && given[0])
        post(event, call.kind.has_directory ? (int)call.arguments[index - 1] : AT_FDCWD, given);
}

static unsigned second_path(void)
{
    return call.kind.argument + 1 + call.kind.has_directory;
}

static bool is_exchange(void)
{
    return call.kind.use == PATH_RENAME_HOW && call.arguments[4] & RENAME_EXCHANGE;
}

static bool is_exclusive(uint64_t flags)
{
    return flags & open_flags.create && flags & open_flags.exclusive;
}

static void before_open(uint64_t flags)
{
    if ((flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC) && !is_exclusive(flags))
        post_argument(WATCH_CONTENTS, call.kind.argument);
    else if (!(flags & open_flags.create) || is_exclusive(flags))
        post_argument(WATCH_PRESENCE, call.kind.argument);
}

static void after_open(uint64_t flags, int64_t result)
{
    if (result < 0)
        post_argument(WATCH_PRESENCE, call.kind.argument);
    else if (flags & O_TRUNC || is_exclusive(flags))
        post_argument(WATCH_EMPTIED, call.kind.argument);
    else if ((flags & O_ACCMODE) != O_RDONLY || flags & open_flags.create)
        post_argument(WATCH_CHANGED, call.kind.argument);
}

void watch_enter_syscall(int64_t number, const uint64_t arguments[6])
{
    if (!watch)
        return;
    call.kind = path_call_of(number);
    memcpy(call.arguments, arguments, sizeof call.arguments);
    unsigned path = call.kind.argument;
    switch (call.kind.use) {
    case PATH_OPEN:
        before_open(arguments[path + 1]);
        break;
    case PATH_OPEN_HOW:
    case PATH_EXEC:
        post_argument(WATCH_CONTENTS, path);
        break;
    case PATH_STAT:
        post_argument(WATCH_STATUS, path);
        break;
    case PATH_LOOK:
    case PATH_ENTRY:
    case PATH_CHANGE:
        post_argument(WATCH_PRESENCE, path);
        break;
    case PATH_LIST:
        post(WATCH_LISTING, (int)arguments[0], "");
        break;
    case PATH_LINK:
    case PATH_RENAME:
    case PATH_RENAME_HOW:
        /* Under its new name it counts as the job's own. */
        post_argument(WATCH_TREE, path);
        post_argument(is_exchange() ? WATCH_TREE : WATCH_PRESENCE, second_path());
        break;
    default:
        break;
    }
}

void watch_pass_syscall(void)
{
    if (watch && call.kind.use == PATH_EXEC)
        atomic_fetch_add(&watch->native_execs, 1);
}

/* A local socket with a path is watched as a file is. Any other may bring input from anywhere. */
static void after_socket_call(enum path_use use, const uint64_t *arguments, int64_t result)
{
    if (use == PATH_SOCKET) {
        if (result >= 0 && (int)arguments[0] != AF_UNIX)
            atomic_store(&watch->gap, GAP_SOCKET);
        return;
    }
    struct sockaddr_un address = {0};
    size_t size = (uint32_t)arguments[2];
    if (!arguments[1] || size > sizeof address)
        return;
    memcpy(&address, in_guest(arguments[1]), size);
    if (guest_load((const char *)&address, sizeof address.sun_family) != AF_UNIX)
        return;
    char path[sizeof address.sun_path + 1] = "";
    memcpy(path, address.sun_path, sizeof address.sun_path);
    if (!path[0])
        atomic_store(&watch->gap, GAP_SOCKET);
    else
        post(use == PATH_BIND && result == 0 ? WATCH_REPLACED : WATCH_CONTENTS, AT_FDCWD, path);
}

static void after_socketcall(int64_t result)
{
    static const enum path_use uses[] = {
        [SYS_SOCKET] = PATH_SOCKET, [SYS_BIND] = PATH_BIND, [SYS_CONNECT] = PATH_CONNECT};
    uint32_t which = (uint32_t)call.arguments[0];
    if (which < SYS_SOCKET || which > SYS_CONNECT)
        return;
    uint64_t arguments[3];
    unsigned size = host.settings.word_bytes;
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++)
        arguments[i] = guest_load(in_guest(call.arguments[1]) + i * size, size);
    after_socket_call(uses[which], arguments, result);
}

/* Whether the call got as far as reading what its arguments point to. Errors up to ERANGE have the
 * same numbers on every architecture. */
static bool has_read_arguments(int64_t result)
{
    return result >= 0 || result == -ENOENT || result == -EAGAIN || result == -EACCES;
}

static void after_failure(int64_t result)
{
    /* The job wanted it so, and a job beside it may have been the quicker. */
    if (call.kind.use == PATH_ENTRY && (result == -EEXIST || result == -ENOENT))
        post_argument(WATCH_CHANGED, call.kind.argument);
}

static void after_success(void)
{
    enum path_use use = call.kind.use;
    if (use == PATH_ENTRY || use == PATH_RENAME || use == PATH_RENAME_HOW)
        post_argument(WATCH_REPLACED, call.kind.argument);
    if (use == PATH_LINK || use == PATH_RENAME || use == PATH_RENAME_HOW)
        post_argument(WATCH_REPLACED, second_path());
    if (use == PATH_CHANGE)
        post_argument(WATCH_CHANGED, call.kind.argument);
    if (use == PATH_ESCAPE)
        atomic_store(&watch->gap, GAP_ESCAPE);
}

void watch_leave_syscall(int64_t result)
{
    if (!watch)
        return;
    const uint64_t *arguments = call.arguments;
    switch (call.kind.use) {
    case PATH_OPEN:
        after_open(arguments[call.kind.argument + 1], result);
        break;
    case PATH_OPEN_HOW:
        if (result >= 0)
            after_open(guest_load(in_guest(arguments[2]), sizeof(uint64_t)), result);
        break;
    case PATH_CREAT:
        after_open(O_WRONLY | O_TRUNC, result);
        break;
    case PATH_EXEC:
        atomic_fetch_sub(&watch->native_execs, 1);
        break;
    case PATH_SOCKET:
    case PATH_BIND:
    case PATH_CONNECT:
        if (has_read_arguments(result))
            after_socket_call(call.kind.use, arguments, result);
        break;
    case PATH_SOCKETCALL:
        if (has_read_arguments(result))
            after_socketcall(result);
        break;
    default:
        if (result < 0)
            after_failure(result);
        else
            after_success();
    }
    call.kind.use = PATH_UNUSED;
}
