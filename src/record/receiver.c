#include "record/receiver.h"

#include "record/code_reader.h"
#include "record/ring_reader.h"
#include "record/segment.h"

#include <glib.h>

struct thread {
    struct ring_reader reader;
    void *handle; /* the sink's */
};

struct receiver {
    const struct trace_sink *sink;
    struct result_locator locator;
    struct control *control;
    int control_segment;
    uint32_t doorbell_seen;
    struct ring *code_ring;
    struct code_reader *code;
    GArray *threads; /* those that run, oldest first */
    bool damaged;
};

struct receiver *receiver_new(struct control_settings settings, const struct trace_sink *sink,
                              struct error *error)
{
    struct receiver *receiver = g_new0(struct receiver, 1);
    receiver->sink = sink;
    receiver->threads = g_array_new(false, false, sizeof(struct thread));
    receiver->code_ring = segment_new(RING_BYTES, &settings.code_ring, error);
    if (receiver->code_ring)
        receiver->control = segment_new(sizeof(struct control), &receiver->control_segment, error);
    if (!receiver->control) {
        receiver_free(receiver);
        return NULL;
    }
    receiver->code = code_reader_new(receiver->code_ring, sink);
    settings.version = CONTROL_VERSION;
    settings.host_pid = getpid();
    receiver->control->settings = settings;
    return receiver;
}

void receiver_free(struct receiver *receiver)
{
    code_reader_free(receiver->code);
    segment_free(receiver->code_ring);
    segment_free(receiver->control);
    g_array_unref(receiver->threads);
    g_free(receiver);
}

void receiver_set_locator(struct receiver *receiver, struct result_locator locator)
{
    receiver->locator = locator;
}

struct control *receiver_control(const struct receiver *receiver)
{
    return receiver->control;
}

int receiver_control_segment(const struct receiver *receiver)
{
    return receiver->control_segment;
}

static bool answer_request(struct receiver *receiver, struct error *error)
{
    struct control *control = receiver->control;
    if (atomic_load(&control->request) != REQUEST_ASKED)
        return true;
    int segment = -1;
    struct thread thread = {.reader.ring = segment_new(RING_BYTES, &segment, error)};
    if (!thread.reader.ring)
        return false;
    atomic_store(&control->answer, segment);
    atomic_store(&control->request, REQUEST_ANSWERED);
    futex_wake(&control->request);
    thread.handle = receiver->sink->start_thread(receiver->sink->context);
    g_array_append_val(receiver->threads, thread);
    return true;
}

static void answer_question(struct receiver *receiver)
{
    struct control *control = receiver->control;
    if (!receiver->locator.locate || atomic_load(&control->question) != REQUEST_ASKED)
        return;
    struct control_instruction asked = control->instruction;
    control->place = receiver->locator.locate(receiver->locator.context, asked.bytes,
                                              MIN(asked.size, sizeof asked.bytes));
    atomic_store(&control->question, REQUEST_ANSWERED);
    futex_wake(&control->question);
}

static void drain_thread(struct receiver *receiver, struct thread *thread, bool has_ended)
{
    struct ring_reader *reader = &thread->reader;
    uint64_t available = ring_reader_available(reader, has_ended);
    receiver->damaged |= reader->damaged;
    if (available == 0)
        return;
    code_reader_drain(receiver->code); /* only now does it hold every block that these words name */
    while (available > 0) {
        uint64_t start = reader->position % RING_WORDS;
        uint64_t count = MIN(available, RING_CHUNK_WORDS - start % RING_CHUNK_WORDS);
        receiver->sink->consume(receiver->sink->context, thread->handle,
                                reader->ring->words + start, count);
        ring_reader_advance(reader, count);
        available -= count;
        answer_question(receiver);
    }
}

static void drain(struct receiver *receiver, bool process_has_ended)
{
    code_reader_drain(receiver->code);
    for (unsigned i = 0; i < receiver->threads->len;) {
        struct thread *thread = &g_array_index(receiver->threads, struct thread, i);
        bool has_ended = process_has_ended || atomic_load(&thread->reader.ring->closed);
        drain_thread(receiver, thread, has_ended);
        if (has_ended) {
            receiver->sink->end_thread(receiver->sink->context, thread->handle);
            segment_free(thread->reader.ring);
            g_array_remove_index(receiver->threads, i);
        } else {
            i++;
        }
    }
}

bool receiver_poll(struct receiver *receiver, struct error *error)
{
    receiver->doorbell_seen = atomic_load(&receiver->control->doorbell);
    if (!answer_request(receiver, error))
        return false;
    answer_question(receiver);
    drain(receiver, false);
    return true;
}

void receiver_wait(struct receiver *receiver)
{
    struct control *control = receiver->control;
    atomic_store(&control->host_sleeps, 1);
    futex_sleep_while(&control->doorbell, receiver->doorbell_seen);
    atomic_store(&control->host_sleeps, 0);
}

void receiver_finish(struct receiver *receiver)
{
    drain(receiver, true);
}

bool receiver_is_damaged(const struct receiver *receiver)
{
    return receiver->damaged || code_reader_is_damaged(receiver->code);
}
