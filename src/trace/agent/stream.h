/* SPDX-License-Identifier: MIT */
/* The calling thread's trace. It gets a ring with its first word, and closes it as it ends. */
#ifndef TAKT_TRACE_AGENT_STREAM_H
#define TAKT_TRACE_AGENT_STREAM_H

#include "trace/format/ring.h"

#include <stdbool.h>
#include <stddef.h>

/* Reached without a call, which a library loaded by dlopen would otherwise need. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct stream {
    struct ring *ring;
    _Atomic uint64_t limit; /* the end of the current chunk; 0 until the first word */
    uint64_t event_count;

    /* Another thread has changed the address space, and has lowered the limit to be noticed. */
    _Atomic bool needs_ticket;
    struct stream *next; /* of those that have a ring */
};

extern THREAD_LOCAL struct stream stream;

bool stream_prepare(void);

/* Publishes every word so far. Returns the ring's segment. */
int stream_flush(void);

/* In a forked child: lets go of the parent's ring without touching it. */
void stream_restart(void);

/* After the words so far. If it `is_ordered`, it also comes after all that the other threads have
 * written, and before all that they will. */
void stream_put_call(const struct system_call *call, bool is_ordered);

/* A call that is to follow the thread's last word, should it end now; NULL to take that back. */
void stream_set_last_call(const struct system_call *call);

/* Before the calling thread starts another. */
void stream_expect_thread(void);

/* The thread's next words come after all that the others have written. */
void stream_follow_others(void);

/* Closes the ring now, in place of when the thread is gone. */
void stream_end(void);

void stream_put_words(const uint64_t *words, size_t count);
void stream_put_note(uint64_t word);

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
    if (__builtin_expect(position < atomic_load_explicit(&stream.limit, memory_order_relaxed), 1))
        stream_store(ring, position, word);
    else
        stream_put_in_next_chunk(word);
}

#endif
