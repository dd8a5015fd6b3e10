/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/stream.h"

#include "trace/plugin/host.h"

#include <pthread.h>

/* Stands in for a thread's ring, so that one comparison finds both a full chunk and no ring. */
static struct ring no_ring;

THREAD_LOCAL struct stream stream = {.ring = &no_ring};

static THREAD_LOCAL bool has_asked_for_ring;
static THREAD_LOCAL int ring_segment;
static pthread_key_t thread_end;

static void forget(void)
{
    stream = (struct stream){.ring = &no_ring};
}

int stream_flush(void)
{
    if (stream.ring != &no_ring)
        atomic_store(&stream.ring->published, atomic_load(&stream.ring->cursor));
    return ring_segment;
}

void stream_restart(void)
{
    forget();
    has_asked_for_ring = false;
    pthread_setspecific(thread_end, NULL);
}

static void end_thread(void *ring)
{
    forget();
    if (host.control)
        host_close_ring(ring);
}

bool stream_prepare(void)
{
    return pthread_key_create(&thread_end, end_thread) == 0;
}

static bool open_ring(void)
{
    if (!host.control || has_asked_for_ring)
        return false;
    has_asked_for_ring = true;
    struct ring *ring = host_open_ring(&ring_segment);
    if (!ring)
        return false;
    stream.ring = ring;
    pthread_setspecific(thread_end, ring);
    return true;
}

void stream_put_in_next_chunk(uint64_t word)
{
    if (stream.ring == &no_ring && !open_ring())
        return;
    uint64_t position = atomic_load_explicit(&stream.ring->cursor, memory_order_relaxed);
    host_publish(stream.ring, position, RING_CHUNK_WORDS);
    stream.limit = position + RING_CHUNK_WORDS;
    stream_store(stream.ring, position, word);
}
