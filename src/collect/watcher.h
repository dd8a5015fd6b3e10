/* Something that sees every executed block, with its times. That makes a run several times slower,
 * as the two halves of the model then take turns. */
#ifndef TAKT_COLLECT_WATCHER_H
#define TAKT_COLLECT_WATCHER_H

#include "collect/code.h"
#include "model/core.h"

struct sighting {
    unsigned thread; /* from 0, in order of starting */
    size_t number;   /* the block's, in the trace */
    const struct code_block *block;
    bool is_counted;          /* any of it */
    const bool *counted_each; /* by instruction; NULL unless regions cut the block */
    /* Of its micro-ops, in cycles since the thread started. None if the engine gives no times. */
    const struct passage *passages;
    size_t passage_count;
};

static inline bool sighting_counts(const struct sighting *sighting, unsigned instruction)
{
    return sighting->counted_each ? sighting->counted_each[instruction] : sighting->is_counted;
}

struct watcher {
    void (*see)(void *context, const struct sighting *sighting);
    void *context;
};

#endif
