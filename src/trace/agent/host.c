/* SPDX-License-Identifier: MIT */
#include "trace/agent/host.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

struct host host;

static struct ring *code_ring;
static uint64_t code_position;
static struct control *child_control; /* during a fork */
static pthread_mutex_t request_lock = PTHREAD_MUTEX_INITIALIZER;

static void *attach(int segment)
{
    void *memory = shmat(segment, NULL, 0);
    if ((intptr_t)memory != -1)
        return memory;
    if (host.doorbell)
        atomic_store(&host.doorbell->attach_errno, errno);
    return NULL;
}

static struct ring *attach_ring(int segment)
{
    struct ring *ring = attach(segment);
    if (ring)
        madvise(ring, RING_BYTES, MADV_DONTFORK);
    return ring;
}

static bool adopt(struct control *control)
{
    madvise(control, sizeof *control, MADV_DONTFORK);
    host.settings = control->settings;
    code_ring = attach_ring(host.settings.code_ring);
    code_position = 0;
    host.control = code_ring ? control : NULL;
    return code_ring != NULL;
}

bool host_connect(int control_segment)
{
    struct control *control = attach(control_segment);
    if (!control || control->settings.version != CONTROL_VERSION)
        return false;
    host.doorbell = attach(control->settings.doorbell);
    return host.doorbell && adopt(control);
}

static void wait_for_host(_Atomic uint32_t *word, uint32_t value)
{
    doorbell_ring(host.doorbell);
    futex_sleep_while(word, value);
}

static void ask(_Atomic uint32_t *request)
{
    uint32_t state = REQUEST_NONE;
    atomic_store(request, state);
    do {
        if (atomic_compare_exchange_strong(request, &state, REQUEST_ASKED))
            wait_for_host(request, REQUEST_ASKED);
        state = atomic_load(request);
    } while (state != REQUEST_ANSWERED);
}

struct result_place host_locate_result(const uint8_t *instruction, unsigned size)
{
    struct control *control = host.control;
    control->instruction.size = (uint8_t)size;
    memcpy(control->instruction.bytes, instruction, size);
    ask(&control->question);
    return control->place;
}

void host_lock_requests(void)
{
    pthread_mutex_lock(&request_lock);
}

void host_unlock_requests(void)
{
    pthread_mutex_unlock(&request_lock);
}

static int request_segment(enum control_wish wish)
{
    struct control *control = host.control;
    atomic_store(&control->wish, wish);
    atomic_store(&control->asker, getpid());
    ask(&control->request);
    return atomic_load(&control->answer);
}

void host_prepare_child(int ring_segment)
{
    atomic_store(&host.control->asking_ring, ring_segment);
    child_control = attach(request_segment(WISH_CHILD));
    if (child_control)
        atomic_store(&child_control->plugin_loaded, 1);
}

void host_cancel_child(void)
{
    if (child_control)
        atomic_store(&child_control->ending, WIRE_ENDING_FAILED_FORK);
}

void host_release_child(void)
{
    if (child_control)
        shmdt(child_control);
    child_control = NULL;
}

void host_become_child(void)
{
    host.control = NULL;
    if (child_control)
        adopt(child_control);
    child_control = NULL;
}

struct control *host_request_successor(void)
{
    int segment = request_segment(WISH_SUCCESSOR);
    return segment < 0 ? NULL : attach(segment);
}

struct ring *host_open_ring(int *segment)
{
    host_lock_requests();
    *segment = request_segment(WISH_RING);
    host_unlock_requests();
    return attach_ring(*segment);
}

void host_close_ring(struct ring *ring)
{
    atomic_store(&ring->closed, 1);
    shmdt(ring);
    doorbell_ring(host.doorbell);
}

static uint64_t backlog(struct ring *ring, uint64_t position)
{
    return position - atomic_load(&ring->consumed);
}

void host_publish(struct ring *ring, uint64_t position, uint64_t room)
{
    atomic_store(&ring->published, position);
    if (backlog(ring, position) >= RING_WAKE_HOST_WORDS)
        doorbell_ring(host.doorbell);
    while (backlog(ring, position) > RING_WORDS - room) {
        atomic_store(&ring->writer_sleeps, 1);
        if (backlog(ring, position) > RING_WORDS - room)
            wait_for_host(&ring->writer_sleeps, 1);
        atomic_store(&ring->published, position); /* in case the program overwrote it */
    }
}

/* Not if the program has written over the ring, which the host may then have let go of. */
static bool events_are_full(struct ring *ring, uint64_t number)
{
    return number - atomic_load(&ring->events_consumed) == RING_EVENTS &&
           !atomic_load(&ring->closed);
}

void host_send_event(struct ring *ring, uint64_t number, const struct ring_event *event)
{
    atomic_store_explicit(&ring->published, event->place, memory_order_release);
    while (events_are_full(ring, number)) {
        atomic_store(&ring->event_writer_sleeps, 1);
        if (events_are_full(ring, number))
            wait_for_host(&ring->event_writer_sleeps, 1);
        atomic_store(&ring->events_written, number); /* in case the program overwrote it */
    }
    ring->events[number % RING_EVENTS] = *event;
    atomic_store_explicit(&ring->events_written, number + 1, memory_order_release);
    if (number % RING_WAKE_HOST_EVENTS == RING_WAKE_HOST_EVENTS - 1)
        doorbell_ring(host.doorbell);
}

void host_send_code(const union code_record *record)
{
    uint64_t count = code_record_words(record->header);
    for (uint64_t i = 0; i < count; i++)
        code_ring->words[code_position++ % RING_WORDS] = record->words[i];
    host_publish(code_ring, code_position, sizeof record->words / sizeof *record->words);
}
