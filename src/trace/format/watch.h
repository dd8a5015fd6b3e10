/* SPDX-License-Identifier: MIT */
/* The segment through which takt and each plugin tell a suite's worker of the paths that a job
 * uses. The teller waits for the worker, which thus finds each file as the job is about to. */
#ifndef TAKT_TRACE_FORMAT_WATCH_H
#define TAKT_TRACE_FORMAT_WATCH_H

#include "trace/format/futex.h"

#include <sched.h>
#include <string.h>

#define WATCH_VARIABLE "TAKT_WATCH"       /* names the segment to `takt run` */
#define WATCH_ARGUMENT "watch="           /* and to the plugin */
#define WATCH_SYSROOT_ARGUMENT "sysroot=" /* where QEMU tries an absolute path first */

enum watch_event {
    /* Before the use: what the job is about to learn of the path. */
    WATCH_PRESENCE, /* whether it exists, its type and permissions, and where it leads */
    WATCH_STATUS,   /* that, and a file's size and time */
    WATCH_CONTENTS,
    WATCH_LISTING,
    WATCH_TREE,    /* all that is under it */
    WATCH_PROGRAM, /* a name that takt seeks in $PATH */
    WATCH_QEMU,    /* one that it seeks in its cache first */
    /* After it: what the job did. */
    WATCH_EMPTIED,  /* the file that the path leads to */
    WATCH_REPLACED, /* created or removed its last part */
    WATCH_CHANGED,  /* in another way */
    WATCH_EVENTS
};

/* What hides a job's inputs. */
enum watch_gap {
    GAP_NONE,
    GAP_ARCHITECTURE,
    GAP_PATH,
    GAP_SOCKET,
    GAP_ESCAPE,
    GAP_KINDS
};

enum watch_slot_state {
    SLOT_FREE,
    SLOT_FILLING,
    SLOT_POSTED
};

enum {
    WATCH_SLOTS = 16 /* a lock in their place would stay with a process that is stopped or killed */
};

struct watch {
    _Atomic uint32_t posts;        /* a futex, on which the worker sleeps */
    _Atomic uint32_t plugins;      /* that have attached it */
    _Atomic uint32_t native_execs; /* that have not failed */
    _Atomic uint32_t gap;
    struct watch_slot {
        _Atomic uint32_t state; /* a futex */
        uint32_t event;
        char path[PATH_MAX]; /* absolute, or relative to the job's first directory */
    } slots[WATCH_SLOTS];
};

static inline struct watch_slot *watch_take_slot(struct watch *watch)
{
    for (;; sched_yield())
        for (struct watch_slot *slot = watch->slots; slot < watch->slots + WATCH_SLOTS; slot++)
            if (atomic_compare_exchange_strong(&slot->state, &(uint32_t){SLOT_FREE}, SLOT_FILLING))
                return slot;
}

static inline void watch_post(struct watch *watch, enum watch_event event, const char *path)
{
    size_t size = strlen(path) + 1;
    if (size > PATH_MAX) {
        atomic_store(&watch->gap, GAP_PATH);
        return;
    }
    struct watch_slot *slot = watch_take_slot(watch);
    slot->event = event;
    memcpy(slot->path, path, size);
    atomic_store(&slot->state, SLOT_POSTED);
    atomic_fetch_add(&watch->posts, 1);
    futex_wake(&watch->posts);
    while (atomic_load(&slot->state) == SLOT_POSTED)
        futex_sleep_while(&slot->state, SLOT_POSTED);
}

#endif
