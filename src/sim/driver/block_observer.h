/* Something that sees every executed block, with its times. That makes a run several times slower,
 * as the two halves of the model then take turns. */
#ifndef TAKT_SIM_DRIVER_BLOCK_OBSERVER_H
#define TAKT_SIM_DRIVER_BLOCK_OBSERVER_H

#include "sim/code/code.h"
#include "sim/model/core.h"

struct block_event {
    unsigned thread; /* from 0, in order of starting */
    void *engine_thread;
    size_t number; /* the block's, in the trace */
    const struct code_block *block;
    bool is_counted;          /* any of it */
    const bool *counted_each; /* by instruction; NULL unless regions cut the block */
    /* Of its micro-ops, in cycles since the thread started. None if the engine gives no times. */
    const struct timestamps *timestamps;
    size_t timestamp_count;
    const union event *events, *events_end; /* that gave those times */
    bool is_repeat; /* it is only more iterations of the string instruction that ends the block */
};

static inline bool block_event_counts(const struct block_event *block_event, unsigned instruction)
{
    return block_event->counted_each ? block_event->counted_each[instruction]
                                     : block_event->is_counted;
}

struct block_observer {
    void (*see)(void *context, const struct block_event *block_event);
    void *context;
    bool sees_repeats;
};

#endif
