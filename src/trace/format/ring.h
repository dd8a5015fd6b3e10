/* SPDX-License-Identifier: MIT */
/* A queue of words from one writer in QEMU to the host, in a System V shared memory segment.
 * Positions count words from the start and never wrap: consumed <= published <= cursor. */
#ifndef TAKT_TRACE_FORMAT_RING_H
#define TAKT_TRACE_FORMAT_RING_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    RING_WORDS = 1 << 19,
    RING_CHUNK_WORDS = 1 << 14, /* published, and consumed, at a time */

    /* Each side lets the other sleep until there is a good deal for it to do. */
    RING_WAKE_HOST_WORDS = RING_WORDS / 4,
    RING_WAKE_WRITER_WORDS = RING_WORDS / 2,

    RING_LINE = 128, /* processors fetch cache lines in pairs */
};

struct ring {
    /* Moves with every word. The host reads it when the writer is gone, however it went, and after
     * any thread has taken a ticket. The writer may take back its latest word. */
    alignas(RING_LINE) _Atomic uint64_t cursor;

    alignas(RING_LINE) _Atomic uint64_t published;
    _Atomic uint32_t closed;    /* the writer's thread has ended */
    _Atomic uint32_t has_notes; /* until this is set, the host need not look for them */

    alignas(RING_LINE) _Atomic uint64_t consumed;
    _Atomic uint32_t writer_sleeps; /* a futex */

    alignas(RING_LINE) uint64_t words[]; /* RING_WORDS of them */
};

#define RING_BYTES (sizeof(struct ring) + RING_WORDS * sizeof(uint64_t))

#endif
