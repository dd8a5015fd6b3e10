/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/host.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

struct host host;

static struct ring *code_ring;
static uint64_t code_position;
static pthread_mutex_t request_lock = PTHREAD_MUTEX_INITIALIZER;

static void *attach(int segment, size_t bytes)
{
    void *memory = shmat(segment, NULL, 0);
    if ((intptr_t)memory == -1)
        return NULL;
    madvise(memory, bytes, MADV_DONTFORK);
    return memory;
}

bool host_connect(int control_segment)
{
    struct control *control = attach(control_segment, sizeof *control);
    if (!control || control->settings.version != CONTROL_VERSION)
        return false;
    host = (struct host){control, control->settings};
    code_ring = attach(host.settings.code_ring, RING_BYTES);
    return code_ring != NULL;
}

void host_forget(void)
{
    host.control = NULL;
}

static void wait_for_host(_Atomic uint32_t *word, uint32_t value)
{
    control_wake_host(host.control);
    futex_sleep_while(word, value);
    /* A program that changes its user loses the signal that its parent's death would send. */
    if (atomic_load(word) == value && kill(host.settings.host_pid, 0) != 0 && errno == ESRCH)
        kill(getpid(), SIGKILL);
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

static int request_segment(void)
{
    struct control *control = host.control;
    pthread_mutex_lock(&request_lock);
    ask(&control->request);
    int segment = atomic_load(&control->answer);
    pthread_mutex_unlock(&request_lock);
    return segment;
}

struct ring *host_open_ring(void)
{
    struct ring *ring = attach(request_segment(), RING_BYTES);
    if (!ring)
        atomic_store(&host.control->attach_errno, errno);
    return ring;
}

void host_close_ring(struct ring *ring)
{
    atomic_store(&ring->closed, 1);
    shmdt(ring);
    control_wake_host(host.control);
}

static uint64_t backlog(struct ring *ring, uint64_t position)
{
    return position - atomic_load(&ring->consumed);
}

void host_publish(struct ring *ring, uint64_t position, uint64_t room)
{
    atomic_store(&ring->published, position);
    if (backlog(ring, position) >= RING_WAKE_HOST_WORDS)
        control_wake_host(host.control);
    while (backlog(ring, position) > RING_WORDS - room) {
        atomic_store(&ring->writer_sleeps, 1);
        if (backlog(ring, position) > RING_WORDS - room)
            wait_for_host(&ring->writer_sleeps, 1);
        atomic_store(&ring->published, position); /* in case the program overwrote it */
    }
}

void host_send_code(const union code_record *record)
{
    uint64_t count = code_record_words(record->header);
    for (uint64_t i = 0; i < count; i++)
        code_ring->words[code_position++ % RING_WORDS] = record->words[i];
    host_publish(code_ring, code_position, sizeof record->words / sizeof *record->words);
}
