#include "trace/live/image.h"

#include "trace/live/child.h"
#include "trace/live/event_reader.h"
#include "trace/live/segment.h"

enum {
    RENUMBERED_WORDS = 2048 /* at a time, so that they stay in the host's L1 cache */
};

struct thread {
    struct ring_reader reader;
    struct event_reader events;
    int segment;
    void *handle;               /* the sink's, once it has started */
    uint64_t available, ticket; /* the words in hand; and the ticket at which it is held */
    bool has_started, is_held, is_closed, has_ended;
};

struct process_image *image_new(struct control_settings settings, const struct trace_sink *sink,
                                struct block_numbers *numbers, const struct process_image *parent,
                                struct error *error)
{
    struct process_image *image = g_new0(struct process_image, 1);
    image->sink = sink;
    image->numbers = numbers;
    image->threads = g_array_new(false, false, sizeof(struct thread));
    image->code_ring = segment_new(RING_BYTES, &settings.code_ring, error);
    if (image->code_ring)
        image->control = segment_new(sizeof(struct control), &image->control_segment, error);
    if (!image->control) {
        image_free(image);
        return NULL;
    }
    image->code = code_reader_new(image->code_ring, numbers, parent ? parent->code : NULL);
    image->control->settings = settings;
    return image;
}

void image_free(struct process_image *image)
{
    code_reader_free(image->code);
    segment_free(image->code_ring);
    segment_free(image->control);
    g_array_unref(image->threads);
    g_free(image->path);
    g_free(image->refusal);
    g_free(image);
}

static void *start_thread(const struct process_image *image, void *forked_from)
{
    const struct trace_sink *sink = image->sink;
    void *handle = sink->start_thread(sink->context);
    if (sink->place_thread)
        sink->place_thread(sink->context, handle,
                           &(struct trace_origin){image->process, image->path, forked_from});
    return handle;
}

/* A later thread starts at its first ticket, so that the sink hears of it at a place that repeats.
 */
static void *handle_of(const struct process_image *image, struct thread *thread)
{
    if (!thread->has_started)
        thread->handle = start_thread(image, NULL);
    thread->has_started = true;
    return thread->handle;
}

bool image_add_thread(struct process_image *image, int *segment, struct error *error)
{
    struct thread thread = {.reader.ring = segment_new(RING_BYTES, segment, error)};
    if (!thread.reader.ring)
        return false;
    thread.segment = *segment;
    thread.has_started = !image->has_run;
    if (thread.has_started)
        thread.handle = image->holds_forked ? image->forked : start_thread(image, NULL);
    image->holds_forked = false;
    g_array_append_val(image->threads, thread);
    atomic_store(&image->control->has_threads, image->has_run);
    image->has_run = true;
    return true;
}

void image_fork_thread(struct process_image *child, struct process_image *parent, int ring_segment)
{
    for (unsigned i = 0; i < parent->threads->len; i++) {
        struct thread *thread = &g_array_index(parent->threads, struct thread, i);
        if (thread->segment == ring_segment) {
            child->forked = start_thread(child, handle_of(parent, thread));
            child->holds_forked = true;
        }
    }
}

bool image_has_ended(const struct process_image *image)
{
    if (atomic_load(&image->control->plugin_loaded))
        return !segment_is_shared(image->control_segment);
    return image->awaited_from && process_is_gone(image->awaited_from) &&
           !segment_is_shared(image->control_segment);
}

static void answer_question(const struct process_image *image)
{
    struct control *control = image->control;
    if (!image->locator.locate || atomic_load(&control->question) != REQUEST_ASKED)
        return;
    struct control_instruction asked = control->instruction;
    control->place = image->locator.locate(image->locator.context, asked.bytes,
                                           MIN(asked.size, sizeof asked.bytes));
    atomic_store(&control->question, REQUEST_ANSWERED);
    futex_wake(&control->question);
}

static void deliver(const struct process_image *image, void *handle, const uint64_t *words,
                    size_t count)
{
    const struct trace_sink *sink = image->sink;
    if (!code_reader_renumbers(image->code)) {
        sink->consume(sink->context, handle, words, count);
        return;
    }
    uint64_t renumbered[RENUMBERED_WORDS];
    for (size_t at = 0; at < count; at += RENUMBERED_WORDS) {
        size_t piece = MIN(count - at, RENUMBERED_WORDS);
        code_reader_renumber(image->code, words + at, piece, renumbered);
        sink->consume(sink->context, handle, renumbered, piece);
    }
}

/* Returns how many words come before the first ticket. */
static size_t deliver_with_notes(const struct process_image *image, struct thread *thread,
                                 const uint64_t *words, size_t count)
{
    const struct trace_sink *sink = image->sink;
    size_t start = 0;
    handle_of(image, thread);
    for (size_t at = 0; at < count; at++) {
        uint64_t word = words[at];
        if (!trace_is_note(word))
            continue;
        deliver(image, thread->handle, words + start, at - start);
        start = at + 1;
        if (trace_is_ticket(word)) {
            thread->ticket = trace_payload(word);
            return at;
        }
        if (sink->cut_block && sink->cut_block(sink->context, thread->handle, trace_payload(word)))
            block_numbers_skip(image->numbers);
    }
    deliver(image, thread->handle, words + start, count - start);
    return count;
}

static void deliver_call(const struct process_image *image, struct thread *thread,
                         struct system_call call)
{
    file_numbers_apply(image->files, image->process, &call);
    if (image->sink->system_call)
        image->sink->system_call(image->sink->context, handle_of(image, thread), &call);
}

/* Up to `most`, or to a ticket. */
static void drain_words(const struct process_image *image, struct thread *thread, uint64_t most)
{
    struct ring_reader *reader = &thread->reader;
    uint64_t start = reader->position % RING_WORDS;
    uint64_t count = MIN(most, RING_CHUNK_WORDS - start % RING_CHUNK_WORDS);
    uint64_t done = count;
    if (atomic_load(&reader->ring->has_notes))
        done = deliver_with_notes(image, thread, reader->ring->words + start, count);
    else
        deliver(image, handle_of(image, thread), reader->ring->words + start, count);
    ring_reader_advance(reader, done);
    thread->available -= done;
    thread->is_held = done < count;
    answer_question(image);
}

/* Returns whether it has stopped at a ticket. */
static bool drain_thread(struct process_image *image, struct thread *thread)
{
    struct ring_reader *reader = &thread->reader;
    for (thread->is_held = false; !thread->is_held;) {
        const struct ring_event *event = event_reader_peek(&thread->events, reader);
        if (!event || event->place > reader->position) {
            uint64_t before = event ? event->place - reader->position : UINT64_MAX;
            if (!thread->available)
                break;
            drain_words(image, thread, MIN(thread->available, before));
        } else if (event->parts & EVENT_TICKET) {
            thread->ticket = event->ticket;
            thread->is_held = true;
        } else {
            if (event->parts & EVENT_CALL)
                deliver_call(image, thread, event->call);
            event_reader_advance(&thread->events, reader);
        }
    }
    image->damaged |= reader->damaged;
    return thread->is_held;
}

static void pass_ticket(struct thread *thread)
{
    struct ring_event *event = event_reader_peek(&thread->events, &thread->reader);
    if (event && event->place <= thread->reader.position) {
        event->parts &= ~(uint64_t)EVENT_TICKET;
    } else {
        ring_reader_advance(&thread->reader, 1);
        thread->available--;
    }
}

static void end_thread(const struct process_image *image, struct thread *thread)
{
    struct system_call exec;
    if (event_reader_last_call(&thread->reader, &exec))
        deliver_call(image, thread, exec);
    image->sink->end_thread(image->sink->context, handle_of(image, thread));
    g_clear_pointer(&thread->reader.ring, segment_free);
}

/* A thread closes its ring before the next takes a ticket, so its end too has a place. */
static bool drain_to_ticket(struct process_image *image, struct thread *thread)
{
    bool is_held = drain_thread(image, thread);
    if (!is_held && thread->is_closed)
        end_thread(image, thread);
    return is_held;
}

static int compare_tickets(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    const struct thread *a = first, *b = second;
    return (a->ticket > b->ticket) - (a->ticket < b->ticket);
}

/* A thread passes a ticket only after all that the others wrote before it was taken. That is in
 * hand for the first `issued`; later ones wait for the next call. */
static void drain_in_order(struct process_image *image, uint64_t issued)
{
    g_autoptr(GSequence) held = g_sequence_new(NULL);
    for (unsigned i = 0; i < image->threads->len; i++) {
        struct thread *thread = &g_array_index(image->threads, struct thread, i);
        if (drain_to_ticket(image, thread))
            g_sequence_insert_sorted(held, thread, compare_tickets, NULL);
    }
    while (!g_sequence_is_empty(held)) {
        GSequenceIter *first = g_sequence_get_begin_iter(held);
        struct thread *thread = g_sequence_get(first);
        /* One that was never issued comes from a damaged ring, and must not hold it up. */
        if (thread->ticket >= issued && thread->ticket < atomic_load(&image->control->tickets))
            break;
        pass_ticket(thread);
        if (drain_to_ticket(image, thread))
            g_sequence_sort_changed(first, compare_tickets, NULL);
        else
            g_sequence_remove(first);
    }
}

void image_drain(struct process_image *image, bool has_ended)
{
    answer_question(image);
    uint64_t issued = atomic_load(&image->control->tickets);
    for (unsigned i = 0; i < image->threads->len; i++) {
        struct thread *thread = &g_array_index(image->threads, struct thread, i);
        enum ring_extent extent = issued ? RING_WRITTEN : RING_PUBLISHED;
        thread->is_closed = atomic_load(&thread->reader.ring->closed);
        thread->has_ended = has_ended || thread->is_closed;
        thread->available =
            ring_reader_available(&thread->reader, thread->has_ended ? RING_ALL : extent);
        event_reader_refresh(&thread->events, &thread->reader);
    }
    code_reader_drain(image->code); /* only now does it hold every block that those words name */
    drain_in_order(image, has_ended ? UINT64_MAX : issued);
    for (unsigned i = 0; i < image->threads->len;) {
        struct thread *thread = &g_array_index(image->threads, struct thread, i);
        if (thread->has_ended && !thread->is_held) {
            if (thread->reader.ring)
                end_thread(image, thread);
            g_array_remove_index(image->threads, i);
        } else {
            i++;
        }
    }
    if (has_ended && image->holds_forked)
        image->sink->end_thread(image->sink->context, image->forked);
    image->damaged |= code_reader_is_damaged(image->code);
}
