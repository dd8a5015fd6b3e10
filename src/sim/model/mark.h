/* A mark travels with the events, and learns the time at which the core came to it. The model does
 * not look inside. */
#ifndef TAKT_SIM_MODEL_MARK_H
#define TAKT_SIM_MODEL_MARK_H

#include <stddef.h>
#include <stdint.h>

struct mark {
    uint64_t meaning; /* 63 bits */
    uint64_t instructions;
};

struct mark_listener {
    /* `ticks` are all that the thread has charged to counted blocks before the mark. */
    void (*hear)(void *context, struct mark mark, uint64_t ticks);
    void *context;
    /* The same for many marks at once. Only a run with no engine, and so no ticks, needs it. */
    void (*hear_untimed)(void *context, const struct mark *marks, size_t count);
};

#endif
