#include "trace/live/event_reader.h"

#include "trace/format/futex.h"
#include "trace/format/system_call_limits.h"

static void give_back(const struct event_reader *events, struct ring *ring)
{
    atomic_store(&ring->events_consumed, events->position);
    if (atomic_load(&ring->event_writer_sleeps) &&
        atomic_load(&ring->events_written) - events->position <= RING_EVENTS / 2) {
        atomic_store(&ring->event_writer_sleeps, 0);
        futex_wake(&ring->event_writer_sleeps);
    }
}

static void drop_all(struct event_reader *events, struct ring_reader *words)
{
    words->damaged = true;
    events->has_next = false;
    events->position = events->end;
    give_back(events, words->ring);
}

void event_reader_refresh(struct event_reader *events, struct ring_reader *words)
{
    struct ring *ring = words->ring;
    uint64_t former_end = events->end;
    events->end = atomic_load(&ring->events_written);
    events->last_place = atomic_load(&ring->published);
    if (words->damaged || events->end < former_end || events->end - events->position > RING_EVENTS)
        drop_all(events, words);
    else
        give_back(events, ring);
}

struct ring_event *event_reader_peek(struct event_reader *events, struct ring_reader *words)
{
    if (!events->has_next && events->position != events->end) {
        events->next =
            *(volatile struct ring_event *)&words->ring->events[events->position % RING_EVENTS];
        events->has_next = true;
        if (events->next.place > events->last_place || system_call_flaw(&events->next.call))
            drop_all(events, words);
    }
    return events->has_next ? &events->next : NULL;
}

void event_reader_advance(struct event_reader *events, struct ring_reader *words)
{
    const uint64_t batch = 64; /* as the writer reads that line at every event */
    events->has_next = false;
    events->position++;
    if (events->position % batch == 0 || events->position == events->end)
        give_back(events, words->ring);
}

bool event_reader_last_call(struct ring_reader *words, struct system_call *call)
{
    *call = *(volatile struct system_call *)&words->ring->last_call;
    return !words->damaged && call->class == CALL_EXEC && !system_call_flaw(call);
}
