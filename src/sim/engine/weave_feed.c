#include "sim/engine/weave_feed.h"

#include "sim/engine/weave.h"
#include "sim/model/lookup_shared.h"
#include "sim/model/stops.h"

enum {
    KNOWN_POSTS = 1 << 14,
    /* An ended thread keeps its core until its last chunk has run. */
    ENDS_PER_CHUNK = 2,
};

struct weave_feed {
    struct event_writer writer; /* first, so that `flush` finds the rest */
    struct chunk *chunk;
    union event *segment_start;
    struct fast_thread *running;
    struct weave *weave;
    struct handoff *handoff; /* NULL in a lockstep */
    struct sharing *sharing;
    unsigned users, threads, ends, alarms;
    uint64_t last_turn;      /* the point at which the turn before this one ended */
    GHashTable *suspensions; /* each one's number, to its point */
    struct known_post {
        uint64_t number, point;
    } posts[KNOWN_POSTS]; /* the latest */
};

static void run_in_core_half(struct weave_feed *feed, void (*run)(void *), void *argument)
{
    if (feed->handoff)
        handoff_call(feed->handoff, run, argument);
    else
        run(argument);
}

static void add_chunk(void *chunk)
{
    weave_add(chunk);
}

static void drain_weave(void *weave)
{
    weave_drain(weave);
}

static void free_weave(void *weave)
{
    weave_free(weave);
}

static void start_chunk(struct weave_feed *feed)
{
    feed->chunk = weave_new_chunk(feed->weave);
    feed->segment_start = feed->writer.next = feed->chunk->events;
    feed->writer.limit = feed->chunk->events + CHUNK_EVENTS - EVENTS_PER_BLOCK;
}

static void end_segment(struct weave_feed *feed)
{
    struct chunk *chunk = feed->chunk;
    if (feed->writer.next == feed->segment_start)
        return;
    chunk->segments[chunk->segment_count++] = (struct segment){
        feed->running->strand, feed->segment_start, feed->writer.next, chunk, NULL};
    feed->segment_start = feed->writer.next;
}

static void flush(struct event_writer *writer)
{
    struct weave_feed *feed = (struct weave_feed *)writer;
    end_segment(feed);
    run_in_core_half(feed, add_chunk, feed->chunk);
    start_chunk(feed);
}

struct weave_feed *weave_feed_new(struct fast_thread *first)
{
    const struct fast_engine *engine = first->engine;
    const struct cpu_parameters *own = engine->options.parameters;
    struct weave_feed *feed = g_new0(struct weave_feed, 1);
    feed->writer.flush = flush;
    feed->weave = weave_new(engine->cpu, first->outputs.line_uses);
    feed->handoff = first->handoff;
    feed->sharing =
        sharing_new(own ? own : engine->cpu, first->lookup, engine->options.has_one_core);
    feed->users = 1;
    feed->suspensions = g_hash_table_new(NULL, NULL);
    start_chunk(feed);
    return feed;
}

void weave_feed_release(struct weave_feed *feed)
{
    if (--feed->users)
        return;
    run_in_core_half(feed, add_chunk, feed->chunk);
    run_in_core_half(feed, free_weave, feed->weave);
    sharing_free(feed->sharing);
    g_hash_table_unref(feed->suspensions);
    g_free(feed);
}

static void put_stop(struct weave_feed *feed, enum stop_kind kind, uint64_t value)
{
    if (feed->writer.next > feed->writer.limit)
        flush(&feed->writer);
    (feed->writer.next++)->mark = stop_word(kind);
    (feed->writer.next++)->mark = value;
}

static uint64_t put_point(struct weave_feed *feed)
{
    put_stop(feed, STOP_POINT, 0);
    return lookup_take_point(feed->running->lookup);
}

static void end_turn(struct weave_feed *feed)
{
    end_segment(feed);
    if (feed->chunk->segment_count == CHUNK_SEGMENTS)
        flush(&feed->writer);
    feed->running = NULL;
}

void weave_feed_resume(struct fast_thread *thread)
{
    struct weave_feed *feed = thread->feed;
    if (feed->running == thread)
        return;
    if (feed->running) {
        feed->last_turn = put_point(feed);
        end_turn(feed);
    }
    feed->running = thread;
    lookup_start_turn(thread->lookup);
}

void weave_feed_join(struct weave_feed *feed, struct fast_thread *thread)
{
    struct lockstep *lockstep = thread->outputs.lockstep;
    feed->users++;
    thread->feed = feed;
    thread->strand = g_new(struct strand, 1);
    *thread->strand =
        (struct strand){.core = thread->core, .outputs = thread->outputs, .index = feed->threads++};
    if (lockstep)
        thread->core = core_copy(thread->core);
    else
        thread->writer = &feed->writer;
    thread->is_blocked = thread->strand->index > 0;
    lookup_join(thread->lookup, feed->sharing, thread->strand->index, thread->writer);
    weave_feed_resume(thread);
    /* The weave learns of the strand from this. */
    put_point(feed);
}

struct event_writer *weave_feed_writer(struct weave_feed *feed)
{
    return &feed->writer;
}

static void await(struct fast_thread *thread, uint64_t point)
{
    thread->is_blocked = false;
    if (point)
        put_stop(thread->feed, STOP_AWAIT, point);
}

static void follow_suspension(struct weave_feed *feed, void *number)
{
    void *point;
    if (g_hash_table_steal_extended(feed->suspensions, number, NULL, &point))
        put_stop(feed, STOP_FOLLOW, GPOINTER_TO_SIZE(point));
}

void weave_feed_tell(struct fast_thread *thread, enum thread_news news, uint64_t value)
{
    struct weave_feed *feed = thread->feed;
    struct known_post *post = &feed->posts[value % KNOWN_POSTS];
    switch (news) {
    case NEWS_POST:
        *post = (struct known_post){value, put_point(feed)};
        break;
    case NEWS_AWAIT:
        await(thread, post->number == value ? post->point : 0);
        break;
    case NEWS_BLOCK:
    case NEWS_SPIN:
        thread->is_blocked = news == NEWS_BLOCK;
        lookup_part(thread->lookup, news == NEWS_SPIN);
        break;
    case NEWS_KERNEL:
        /* Whatever woke it without a post has happened by now. */
        if (thread->is_blocked)
            await(thread, feed->last_turn);
        put_stop(feed, STOP_KERNEL, value);
        break;
    case NEWS_SLEEP:
        put_stop(feed, STOP_SLEEP, value);
        break;
    case NEWS_SUSPEND:
        g_hash_table_insert(feed->suspensions, GSIZE_TO_POINTER(value),
                            GSIZE_TO_POINTER(put_point(feed)));
        break;
    case NEWS_RESUME:
        follow_suspension(feed, GSIZE_TO_POINTER(value));
        break;
    case NEWS_EXIT:
        lookup_part(thread->lookup, false);
        break;
    }
}

void weave_feed_call(struct fast_thread *thread, const struct strand_call *call)
{
    struct event_writer *writer = &thread->feed->writer;
    put_stop(thread->feed, STOP_CALL, 0);
    writer->next = mempcpy(writer->next - 1, call, sizeof *call);
}

unsigned weave_feed_alarms(struct weave_feed *feed, bool raises)
{
    return feed->alarms += raises;
}

void weave_feed_sync(struct fast_thread *thread)
{
    struct weave_feed *feed = thread->feed;
    flush(&feed->writer);
    run_in_core_half(feed, drain_weave, feed->weave);
    if (feed->handoff)
        handoff_wait(feed->handoff, thread->core);
    strand_read_counters(thread->strand);
}

void weave_feed_end_thread(struct fast_thread *thread)
{
    struct weave_feed *feed = thread->feed;
    feed->last_turn = put_point(feed);
    put_stop(feed, STOP_END, 0);
    end_turn(feed);
    if (++feed->ends % ENDS_PER_CHUNK == 0)
        flush(&feed->writer);
    if (thread->outputs.lockstep)
        core_free(thread->core);
    weave_feed_release(feed);
}
