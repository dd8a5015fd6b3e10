/* SPDX-License-Identifier: MIT */
#include "trace/agent/stream.h"

#include "trace/agent/host.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* Stands in for a thread's ring, so that one comparison finds both a full chunk and no ring. */
static struct ring no_ring;

THREAD_LOCAL struct stream stream = {.ring = &no_ring};

static THREAD_LOCAL bool has_asked_for_ring;
static THREAD_LOCAL int ring_segment;
static pthread_key_t thread_end;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream *streams;
static _Atomic bool has_threads;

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
    pthread_mutex_init(&list_lock, NULL);
    streams = NULL;
    has_threads = false;
}

static void end_thread(void *ring)
{
    pthread_mutex_lock(&list_lock);
    struct stream **link = &streams;
    while (*link != &stream)
        link = &(*link)->next;
    *link = stream.next;
    pthread_mutex_unlock(&list_lock);
    forget();
    if (host.control)
        host_close_ring(ring);
}

void stream_end(void)
{
    pthread_setspecific(thread_end, NULL);
    if (stream.ring != &no_ring)
        end_thread(stream.ring);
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
    pthread_mutex_lock(&list_lock);
    stream.next = streams;
    streams = &stream;
    stream.needs_ticket = has_threads;
    pthread_mutex_unlock(&list_lock);
    return true;
}

static void put_event(struct ring_event event)
{
    event.place = atomic_load_explicit(&stream.ring->cursor, memory_order_relaxed);
    if (event.parts & EVENT_TICKET)
        event.ticket = atomic_fetch_add(&host.control->tickets, 1);
    host_send_event(stream.ring, stream.event_count++, &event);
}

/* Each takes a later ticket before its next word, which costs its usual path nothing. */
static void interrupt_others(void)
{
    pthread_mutex_lock(&list_lock);
    for (struct stream *other = streams; other; other = other->next)
        if (other != &stream && !atomic_exchange(&other->needs_ticket, true))
            other->limit = 1;
    pthread_mutex_unlock(&list_lock);
}

void stream_put_call(const struct system_call *call, bool is_ordered)
{
    if (stream.ring == &no_ring && !open_ring())
        return;
    is_ordered &= has_threads;
    bool takes_ticket = is_ordered || stream.needs_ticket;
    put_event((struct ring_event){.parts = EVENT_CALL | (takes_ticket ? EVENT_TICKET : 0),
                                  .call = *call});
    if (is_ordered)
        interrupt_others();
}

void stream_set_last_call(const struct system_call *call)
{
    if (stream.ring != &no_ring)
        stream.ring->last_call = call ? *call : (struct system_call){0};
}

void stream_expect_thread(void)
{
    has_threads = true;
    stream_flush();
}

void stream_put_in_next_chunk(uint64_t word)
{
    if (stream.ring == &no_ring && !open_ring())
        return;
    uint64_t position = atomic_load_explicit(&stream.ring->cursor, memory_order_relaxed);
    host_publish(stream.ring, position, RING_CHUNK_WORDS);
    stream.limit = position + RING_CHUNK_WORDS;
    if (atomic_exchange(&stream.needs_ticket, false))
        put_event((struct ring_event){.parts = EVENT_TICKET});
    stream_store(stream.ring, position, word);
}

void stream_follow_others(void)
{
    if (stream.ring == &no_ring)
        return;
    stream.needs_ticket = true;
    stream.limit = 1;
}

void stream_put_words(const uint64_t *words, size_t count)
{
    while (count) {
        struct ring *ring = stream.ring;
        uint64_t position = atomic_load_explicit(&ring->cursor, memory_order_relaxed);
        uint64_t limit = stream.limit, start = position % RING_WORDS, piece = 1;
        if (position < limit) {
            piece = MIN(MIN(limit - position, RING_WORDS - start), count);
            memcpy(ring->words + start, words, piece * sizeof *words);
            atomic_store_explicit(&ring->cursor, position + piece, memory_order_release);
        } else {
            stream_put_in_next_chunk(*words);
        }
        words += piece;
        count -= piece;
    }
}

void stream_put_note(uint64_t word)
{
    if (!atomic_load_explicit(&stream.ring->has_notes, memory_order_relaxed))
        atomic_store(&stream.ring->has_notes, 1);
    stream_put(word);
}
