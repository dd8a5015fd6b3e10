/* The host's end of a ring. The program can write anything there, so no position is trusted. */
#ifndef TAKT_TRACE_LIVE_RING_READER_H
#define TAKT_TRACE_LIVE_RING_READER_H

#include "trace/format/ring.h"

#include <stdbool.h>

struct ring_reader {
    struct ring *ring;
    uint64_t position;
    bool damaged; /* from then on, all that is written is dropped */
};

enum ring_extent {
    RING_PUBLISHED,
    RING_WRITTEN, /* all but the latest word */
    RING_ALL,     /* the writer is gone */
};

/* How many words wait after `position`: at most RING_WORDS. */
uint64_t ring_reader_available(struct ring_reader *reader, enum ring_extent extent);

/* Gives `count` words back to the writer. */
void ring_reader_advance(struct ring_reader *reader, uint64_t count);

#endif
