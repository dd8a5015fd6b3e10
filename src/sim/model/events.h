/* The model has two halves, which can run on two processors. The lookup half walks a trace through
 * the caches and the predictor, which need no notion of time. It tells the core half what it found:
 * a fetch event for each block, then an access for each of the block's loads and stores. */
#ifndef TAKT_SIM_MODEL_EVENTS_H
#define TAKT_SIM_MODEL_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

enum level {
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_DRAM,
    LEVEL_COUNT
};

/* A fetch event is the address of a core_counters, with these above it. */
enum {
    FETCH_EVENT_SHIFT = 48,
    FETCH_EVENT_TAKEN = 1 << 0,
    FETCH_EVENT_MISPREDICTED = 1 << 1,
    FETCH_EVENT_BTB_MISS = 1 << 2, /* found only when the branch was decoded */
    FETCH_EVENT_DECODED = 1 << 3,  /* not in the micro-op cache */
    FETCH_EVENT_TLB_MISS = 1 << 4,
    FETCH_EVENT_L2_BTB = 1 << 5,
    FETCH_EVENT_INDIRECT = 1 << 6,
    FETCH_EVENT_OVERRIDDEN = 1 << 7, /* a slower predictor had to correct the quick one */
    FETCH_EVENT_VARYING = 1 << 8,    /* a branch or return that does not always go where it went */
    FETCH_EVENT_KINDS = 1 << 9,
    FETCH_EVENT_LEVEL_SHIFT = 9,   /* two bits: the farthest level that a line came from */
    FETCH_EVENT_MISSES_SHIFT = 11, /* the rest: how many lines missed */
};

enum {
    ACCESS_LEVEL_MASK = 3,
    ACCESS_STREAMED = 1 << 2, /* a prefetcher was ahead of it */
    ACCESS_STRIDED = 1 << 3,  /* its address was foreseen, but no earlier than its dispatch */
    ACCESS_TLB_MISS = 1 << 4,
    ACCESS_WALK = 1 << 5,
    ACCESS_SPLIT = 1 << 6,
    ACCESS_BLOCKED = 1 << 7,   /* overlaps a store that cannot forward to it */
    ACCESS_PARTIAL = 1 << 8,   /* a store for which the cache must first read a word */
    ACCESS_REMOTE = 1 << 9,    /* its line comes from another core, by way of the L3 */
    ACCESS_BUS_LOCK = 1 << 11, /* the load of an atomic that spans two lines */
    ACCESS_HINTED = 1 << 12,   /* its `latency` is an enum hinted */
    /* Three bits: the sum of these weights, over the entries that its walk read. */
    ACCESS_ENTRIES_SHIFT = 13,
    ENTRY_IN_L3 = 1,
    ENTRY_IN_DRAM = 3,
    ACCESS_HUGE_WALK = ACCESS_TLB_MISS | ACCESS_WALK,
};

/* What became of an access with a cache hint. */
enum hinted {
    HINTED_PREFETCH,
    HINTED_OUTER_PREFETCH, /* its line stops short of the L1 */
    HINTED_WHOLE_LINE,
    /* A non-temporal store, which may have sent write-combining buffers to memory. */
    HINTED_COMBINED = 1 << 2,
    HINTED_SENT_FULL = 1 << 0,
    HINTED_SENT_PARTIAL = 1 << 1,
};

/* What an access needs of its line. An update asks to write it as it loads. */
enum access_use {
    USE_LOAD,
    USE_STORE,
    USE_UPDATE,
    USE_ATOMIC,
    USE_FREELY, /* needs no right: an update's store, warming, or a lone thread's */
    USE_COUNT
};

enum atomic_kind {
    ATOMIC_OTHER,
    ATOMIC_TESTED,  /* a branch on its outcome follows */
    ATOMIC_COMPARE, /* and swap */
    ATOMIC_SWAP,
};

enum {
    OUTER_PREFETCHES = 256, /* that are told apart. They are numbered from 1 */
    STORE_HISTORY = 256,
    NO_STORE = STORE_HISTORY
};

struct access {
    uint16_t line;   /* its place in the L1 data cache */
    uint16_t store;  /* a load's source among the latest stores, or NO_STORE */
    uint8_t latency; /* from a load's issue */
    uint8_t forward; /* from that store's. With none: the outer prefetch of its line, or 0 */
    uint16_t flags;  /* none for a plain hit */
};

/* Before a fetch event, or last of all, may come marks. Each has two words: its meaning, shifted
 * left over this bit, which no block's address has; and its instructions. */
enum {
    EVENT_IS_MARK = 1,
    EVENT_IS_STOP = 2, /* if it is no mark: see stops.h */
};

union event {
    uint64_t mark;
    uint64_t fetch_event;
    struct access access;
};

static inline bool event_is_stop(union event event)
{
    return (event.mark & (EVENT_IS_MARK | EVENT_IS_STOP)) == EVENT_IS_STOP;
}

#endif
