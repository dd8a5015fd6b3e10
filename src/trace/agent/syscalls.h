/* SPDX-License-Identifier: MIT */
/* The system calls that the agent watches, on every architecture. */
#ifndef TAKT_TRACE_AGENT_SYSCALLS_H
#define TAKT_TRACE_AGENT_SYSCALLS_H

#include <stdbool.h>
#include <stdint.h>

enum syscall_kind {
    SYSCALL_OTHER,
    SYSCALL_READ, /* each kind stands for all calls that do the like */
    SYSCALL_OPEN,
    SYSCALL_OPENAT,
    SYSCALL_GETRANDOM,
    SYSCALL_SET_ROBUST_LIST,
    SYSCALL_PRLIMIT,
    SYSCALL_SETRLIMIT,
    SYSCALL_GETPID,
    SYSCALL_CONNECT,
    SYSCALL_SET_TIMER,
    SYSCALL_GET_TIME,
};

/* What a call does with a path, or how it reaches an input without one. */
enum path_use {
    PATH_UNUSED,
    PATH_OPEN,     /* the flags follow the path */
    PATH_OPEN_HOW, /* a pointer to them does */
    PATH_CREAT,
    PATH_STAT,
    PATH_LOOK,
    PATH_LIST, /* by a descriptor */
    PATH_EXEC,
    PATH_ENTRY, /* creates or removes one */
    PATH_LINK,  /* this and the next two have a second path, in the form of the first */
    PATH_RENAME,
    PATH_RENAME_HOW,
    PATH_CHANGE,
    PATH_SOCKET,
    PATH_BIND,
    PATH_CONNECT,
    PATH_SOCKETCALL,
    PATH_ESCAPE, /* gives paths another meaning, or uses them out of sight */
};

struct path_call {
    enum path_use use;
    uint8_t argument;   /* the path's */
    bool has_directory; /* in the argument before it */
};

/* The flags of `open` that differ between architectures. */
struct open_flags {
    uint32_t create, exclusive;
};

/* `target` is QEMU's name for the architecture. */
void syscalls_prepare(const char *target);

/* If not, the numbers are taken to be the generic ones, which all newer architectures use. */
bool syscalls_are_known(const char *target);

struct open_flags syscalls_open_flags(void);

struct path_call path_call_of(int64_t number);
enum syscall_kind syscall_kind_of(int64_t number, const uint64_t arguments[6]);

#endif
