/* Runs the cores of one image's threads in order of simulated time. The trace has them in turns, so
 * the weave keeps the latest stretch of it, and looks that far ahead. All of this runs in the core
 * half's host thread. */
#ifndef TAKT_SIM_ENGINE_WEAVE_H
#define TAKT_SIM_ENGINE_WEAVE_H

#include "sim/engine/strand.h"
#include "sim/model/lookup.h"

enum {
    CHUNK_EVENTS = (32 << 10) + EVENTS_PER_BLOCK,
    CHUNK_SEGMENTS = 512,
};

/* Events in the trace's order. */
struct chunk {
    struct weave *weave;
    unsigned segment_count, unfinished;
    struct segment {
        struct strand *strand;
        union event *start, *end;
        struct chunk *chunk;
        struct segment *next; /* the strand's */
    } segments[CHUNK_SEGMENTS];
    union event events[CHUNK_EVENTS];
};

/* Adds what it finds of contended lines to `line_uses` when it is freed, unless that is NULL. */
struct weave *weave_new(const struct cpu_parameters *cpu, GArray *line_uses);

/* An empty one. Only this may be called from another host thread. */
struct chunk *weave_new_chunk(struct weave *weave);

/* Takes over the chunk, and its strands that are new, which must be next in number. */
void weave_add(struct chunk *chunk);

/* Runs all that it has. */
void weave_drain(struct weave *weave);
void weave_free(struct weave *weave);

#endif
