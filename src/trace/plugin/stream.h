/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The calling thread's trace. It gets a ring with its first word, and closes it as it ends. */
#ifndef TAKT_TRACE_PLUGIN_STREAM_H
#define TAKT_TRACE_PLUGIN_STREAM_H

#include "trace/format/ring.h"

#include <stdbool.h>

/* Reached without a call, which a library loaded by dlopen would otherwise need. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct stream {
    struct ring *ring;
    uint64_t limit; /* the end of the current chunk; 0 while there is no ring */
};

extern THREAD_LOCAL struct stream stream;

bool stream_prepare(void);

/* Publishes every word so far. Returns the ring's segment. */
int stream_flush(void);

/* In a forked child: lets go of the parent's ring without touching it. */
void stream_restart(void);

void stream_put_in_next_chunk(uint64_t word);

static inline void stream_store(struct ring *ring, uint64_t position, uint64_t word)
{
    ring->words[position % RING_WORDS] = word;
    atomic_store_explicit(&ring->cursor, position + 1, memory_order_release);
}

static inline void stream_put(uint64_t word)
{
    struct ring *ring = stream.ring;
    uint64_t position = atomic_load_explicit(&ring->cursor, memory_order_relaxed);
    if (__builtin_expect(position < stream.limit, 1))
        stream_store(ring, position, word);
    else
        stream_put_in_next_chunk(word);
}

#endif
