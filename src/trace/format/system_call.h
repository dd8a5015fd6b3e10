/* SPDX-License-Identifier: MIT */
/* What a thread asked of the kernel, in terms that hold on every architecture. Trace files store
 * these numbers, so a new one goes last. */
#ifndef TAKT_TRACE_FORMAT_SYSTEM_CALL_H
#define TAKT_TRACE_FORMAT_SYSTEM_CALL_H

#include <stdbool.h>
#include <stdint.h>

/* Each comment gives examples, and then the fields that the class fills in. */
enum call_class {
    CALL_TRIVIAL,    /* getpid, sigprocmask, and any that has no other class */
    CALL_CLOCK,      /* one that the vDSO answers on real hardware, without entering the kernel */
    CALL_DESCRIPTOR, /* fstat, lseek, fcntl, ioctl, dup */
    CALL_CLOSE,    /* bytes: the size of a file that had no name left; a pipe's file and file_id */
    CALL_READ,     /* file, file_id, offset, address, bytes */
    CALL_WRITE,    /* the same; count: bytes by which the file grew */
    CALL_TRANSFER, /* sendfile, splice: as a write, but from no buffer */
    CALL_LIST,     /* getdents: address, bytes; count: entries */
    CALL_LOOKUP,   /* stat, access, readlink, chdir: file, file_id; count: the path's components */
    CALL_OPEN,     /* the same; bytes: those that O_TRUNC dropped */
    CALL_CREATE,   /* mkdir, link, rename, and an open that made its file: the same */
    CALL_REMOVE,   /* unlink, rmdir: count; bytes: the size of a file that it freed */
    CALL_CHANGE,   /* chmod, utimensat, truncate, fsync: count */
    CALL_NEW_DESCRIPTOR, /* pipe, socket, eventfd, epoll_create: file */
    CALL_CONNECT,        /* connect, accept: file */
    CALL_POLL,           /* poll, select, epoll_wait: count: descriptors that it looked at */
    CALL_WAIT,   /* nanosleep, a futex's wait. For wait4, count: 1; offset: the child, or 0 */
    CALL_WAKE,   /* a futex's wake: count: threads woken */
    CALL_SIGNAL, /* sigreturn, which stands for the delivery too */
    CALL_RANDOM, /* address, bytes */
    CALL_MAP,    /* address, bytes; for a file, also file, file_id and offset */
    CALL_UNMAP,  /* address, bytes, as have the next six */
    CALL_REMAP,  /* the new range; offset and count: the old address and bytes */
    CALL_PROTECT,
    CALL_DISCARD,  /* MADV_DONTNEED */
    CALL_POPULATE, /* mlock, MADV_POPULATE_READ and _WRITE */
    CALL_ADVISE,   /* any other madvise */
    CALL_BREAK,    /* address: the break afterwards */
    CALL_FORK,     /* this and the next four come before they act, and even if they then fail */
    CALL_VFORK,    /* the child borrows the memory, as with posix_spawn */
    CALL_THREAD,
    CALL_EXIT_THREAD,
    CALL_EXIT,
    CALL_EXEC, /* count, as for a look-up. One that succeeds ends its thread's trace */
    /* No call: the first record of a program image, before its first block. Its mappings follow. */
    CALL_START,
    /* No calls either, but how an image's threads take turns. They may come between any blocks. */
    CALL_POST,  /* offset: a number that is new in the image, for a start, a wake-up or an end.
                 * An end also has the address and bytes of the ID that it cleared, if any */
    CALL_AWAIT, /* offset: an earlier post's, which all that the thread does next comes after */
    CALL_BLOCK, /* the thread waits in the call whose record is to come, and runs nothing till then
                 */
    CALL_SPIN,  /* it has given up its turn, as it seems to be waiting in a loop */
    /* No call, but more about the one before. After a fork, offset: the child's process id. For one
     * end of a connection, file and file_id; count: 0 or 1; offset: a key that both ends share. */
    CALL_LINK,
    CALL_CLASS_COUNT
};

enum file_kind {
    FILE_NONE,
    FILE_REGULAR,
    FILE_DIRECTORY,
    FILE_PIPE,
    FILE_SOCKET,  /* of the Unix domain */
    FILE_NETWORK, /* any other socket */
    FILE_TERMINAL,
    FILE_DEVICE,  /* /dev/null, /dev/zero */
    FILE_RANDOM,  /* /dev/urandom */
    FILE_VIRTUAL, /* in /proc or /sys */
    FILE_EVENT,   /* eventfd, timerfd, epoll */
    FILE_KIND_COUNT
};

enum call_flag {
    CALL_FAILED = 1 << 0,
    CALL_BY_LOADER = 1 << 1, /* no call: a mapping that the image started with */
    CALL_SHARED = 1 << 2,    /* MAP_SHARED */
    CALL_WRITABLE = 1 << 3,  /* PROT_WRITE, or MADV_POPULATE_WRITE */
    CALL_POPULATED = 1 << 4, /* MAP_POPULATE or MAP_LOCKED */
    CALL_HUGE = 1 << 5,      /* MADV_HUGEPAGE or MAP_HUGETLB */
    CALL_NOT_HUGE = 1 << 6,  /* MADV_NOHUGEPAGE, or a stack */
    CALL_DATAGRAM = 1 << 7,  /* the socket is no stream */
};

/* What does not apply is 0. */
struct system_call {
    uint32_t number; /* the architecture's own */
    uint8_t class, file;
    uint16_t flags;
    uint64_t address, bytes; /* a buffer and what was moved, or a range of memory */
    uint64_t file_id; /* equal for one file or pipe within a run; no estimate has its value */
    uint64_t offset, count;
    uint64_t waited; /* nanoseconds: what a sleep asked for, or a timeout that expired */
};

static inline bool call_is_of_turns(const struct system_call *call)
{
    return call->class >= CALL_POST && call->class <= CALL_SPIN;
}

#endif
