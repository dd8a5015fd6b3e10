#include "sim/engine/handoff.h"

#include <glib.h>
#include <string.h>

enum {
    BATCH_EVENTS = (30 << 10) + EVENTS_PER_BLOCK,
    BATCHES = 32,
};

struct batch {
    struct recipient recipient; /* nobody ends the worker */
    union event *end;
    struct thread_counters *retire_into;
    union event events[BATCH_EVENTS];
};

struct handoff {
    struct event_writer writer; /* first, so that `flush` finds the rest */
    struct batch *filling;
    unsigned batch_count;
    GAsyncQueue *full, *empty;
    GThread *worker;
};

static const struct recipient nobody;

static void *work(void *argument)
{
    struct handoff *handoff = argument;
    for (;;) {
        struct batch *batch = g_async_queue_pop(handoff->full);
        struct recipient recipient = batch->recipient;
        if (recipient.take)
            recipient.take(recipient.context, batch->events, batch->end);
        if (batch->retire_into) {
            core_read_counters(recipient.context, batch->retire_into);
            core_free(recipient.context);
        }
        g_async_queue_push(handoff->empty, batch);
        if (!recipient.take)
            return NULL;
    }
}

static void start_batch(struct handoff *handoff, struct recipient recipient)
{
    struct batch *batch = g_async_queue_try_pop(handoff->empty);
    if (!batch && handoff->batch_count < BATCHES) {
        handoff->batch_count++;
        batch = g_new(struct batch, 1);
    } else if (!batch) {
        batch = g_async_queue_pop(handoff->empty);
    }
    batch->recipient = recipient;
    batch->retire_into = NULL;
    handoff->filling = batch;
    handoff->writer.next = batch->events;
    handoff->writer.limit = batch->events + BATCH_EVENTS - EVENTS_PER_BLOCK;
}

static void send(struct handoff *handoff)
{
    handoff->filling->end = handoff->writer.next;
    g_async_queue_push(handoff->full, handoff->filling);
}

static void flush(struct event_writer *writer)
{
    struct handoff *handoff = (struct handoff *)writer;
    struct recipient recipient = handoff->filling->recipient;
    send(handoff);
    start_batch(handoff, recipient);
}

struct handoff *handoff_new(void)
{
    struct handoff *handoff = g_new0(struct handoff, 1);
    handoff->writer.flush = flush;
    handoff->full = g_async_queue_new();
    handoff->empty = g_async_queue_new_full(g_free);
    start_batch(handoff, nobody);
    handoff->worker = g_thread_new("takt-core", work, handoff);
    return handoff;
}

void handoff_free(struct handoff *handoff)
{
    handoff_select(handoff, nobody);
    send(handoff);
    g_thread_join(handoff->worker);
    g_async_queue_unref(handoff->full);
    g_async_queue_unref(handoff->empty);
    g_free(handoff);
}

struct event_writer *handoff_writer(struct handoff *handoff)
{
    return &handoff->writer;
}

static void run_core(void *core, const union event *events, const union event *end)
{
    core_run(core, events, end);
}

struct recipient handoff_to_core(struct core *core)
{
    return (struct recipient){run_core, core};
}

void handoff_select(struct handoff *handoff, struct recipient recipient)
{
    struct recipient former = handoff->filling->recipient;
    if ((former.take != recipient.take || former.context != recipient.context) &&
        handoff->writer.next != handoff->filling->events)
        flush(&handoff->writer);
    handoff->filling->recipient = recipient;
}

struct call {
    void (*run)(void *);
};

static void make_call(void *argument, const union event *events,
                      const union event *end G_GNUC_UNUSED)
{
    struct call call;
    memcpy(&call, events, sizeof call);
    call.run(argument);
}

void handoff_call(struct handoff *handoff, void (*run)(void *), void *argument)
{
    struct recipient former = handoff->filling->recipient;
    handoff_select(handoff, (struct recipient){make_call, argument});
    memcpy(handoff->writer.next++, &(struct call){run}, sizeof(struct call));
    handoff_select(handoff, former);
}

void handoff_wait(struct handoff *handoff, struct core *core)
{
    handoff_select(handoff, handoff_to_core(core));
    flush(&handoff->writer);
    struct batch *idle[BATCHES];
    unsigned count = 0;
    while (count < handoff->batch_count - 1)
        idle[count++] = g_async_queue_pop(handoff->empty);
    while (count)
        g_async_queue_push(handoff->empty, idle[--count]);
}

void handoff_retire(struct handoff *handoff, struct core *core, struct thread_counters *counters)
{
    handoff_select(handoff, handoff_to_core(core));
    handoff->filling->retire_into = counters;
    send(handoff);
    start_batch(handoff, nobody);
}
