/* What the events of a thread with siblings have besides (see events.h). A stop stands where a
 * fetch event could, and the core leaves it to the weave. */
#ifndef TAKT_SIM_MODEL_STOPS_H
#define TAKT_SIM_MODEL_STOPS_H

#include "sim/model/events.h"

/* A point is a place in a thread's events that another may wait for: the thread's index in its
 * group, above the count of its points so far. None is 0. */
enum {
    POINT_COUNT_BITS = 40
};

static inline unsigned point_thread(uint64_t point)
{
    return (unsigned)(point >> POINT_COUNT_BITS);
}

static inline uint64_t point_before_all(unsigned thread)
{
    return (uint64_t)thread << POINT_COUNT_BITS;
}

/* All but the first have one more word, for their value. */
enum stop_kind {
    STOP_BLOCK,  /* takes the place of a fetch event. The block's notes follow its accesses */
    STOP_POINT,  /* the thread's next */
    STOP_AWAIT,  /* a point, until which the thread is idle */
    STOP_FOLLOW, /* a point that must only be run first */
    STOP_KERNEL, /* cycles spent there */
    STOP_SLEEP,  /* cycles */
    STOP_CALL,   /* the engine's own, with more words */
    STOP_END,
};

/* The fields of a stop's word. That of a block keeps the flags of its fetch event. */
enum {
    STOP_KIND_SHIFT = 2,
    STOP_ACCESSES_SHIFT = 8,
    STOP_NOTES_SHIFT = 28,
    STOP_COUNT_MASK = (1 << 20) - 1,
};

static inline uint64_t stop_word(enum stop_kind kind)
{
    return (uint64_t)kind << STOP_KIND_SHIFT | EVENT_IS_STOP;
}

static inline enum stop_kind stop_kind_of(uint64_t word)
{
    return (enum stop_kind)((uint8_t)word >> STOP_KIND_SHIFT);
}

struct block_counters;

enum note_flag {
    NOTE_MOVED = 1 << 0,     /* in the trace's order, its line came from another core */
    NOTE_CONTENDED = 1 << 1, /* simulated time must decide that instead */
    NOTE_IS_POINT = 1 << 2,
    /* It has read what was written at a point, which stands in place of its address. */
    NOTE_FOLLOWS = 1 << 3,
    NOTE_SPINS = 1 << 4, /* the same, after spinning */
};

/* Of one access. */
struct __attribute__((may_alias)) note {
    uint64_t address;
    uint16_t access, instruction; /* their indices in the block */
    uint8_t atomic;               /* an enum atomic_kind */
    uint8_t size, use, flags;     /* an enum access_use, and enum note_flag */
};

struct __attribute__((may_alias)) block_notes {
    uint64_t fetch_event;
    const struct block_counters *counters;
    struct note notes[];
};

#endif
