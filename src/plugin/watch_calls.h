/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guest's system calls that use a path, or that reach an input without one. */
#ifndef TAKT_PLUGIN_WATCH_CALLS_H
#define TAKT_PLUGIN_WATCH_CALLS_H

#include <stdbool.h>
#include <stdint.h>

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

/* `target` is QEMU's name for the architecture. False if its calls are not known. */
bool path_calls_prepare(const char *target, struct open_flags *flags);

struct path_call path_call_of(int64_t number);

#endif
