/* Takes the events out of a thread's ring. The program can overwrite them, so each is copied and
 * checked. */
#ifndef TAKT_TRACE_LIVE_EVENT_READER_H
#define TAKT_TRACE_LIVE_EVENT_READER_H

#include "trace/live/ring_reader.h"

struct event_reader {
    uint64_t position, end;
    uint64_t last_place; /* no event in hand lies after this word */
    struct ring_event next;
    bool has_next;
};

/* Takes in hand those that are written. Call it after ring_reader_available, so that none is
 * missing from among those words. */
void event_reader_refresh(struct event_reader *events, struct ring_reader *words);

/* The next in hand, or NULL. An unsound one damages the ring. */
struct ring_event *event_reader_peek(struct event_reader *events, struct ring_reader *words);
void event_reader_advance(struct event_reader *events, struct ring_reader *words);

/* Once the writer is gone: the exec that ended it, if any. */
bool event_reader_last_call(struct ring_reader *words, struct system_call *call);

#endif
