/* Runs code that may crash or never end in a child process, with no input or output. */
#ifndef TAKT_HOST_MEASURE_GUARD_H
#define TAKT_HOST_MEASURE_GUARD_H

#include "base/error.h"

#include <stddef.h>

/* The child keeps this up to date, in memory from guard_share. */
struct progress {
    volatile size_t task;    /* what it is at, for the caller to blame */
    volatile unsigned beats; /* the child is endless if this stands still */
    bool is_finished;
};

enum guard_outcome {
    GUARD_FINISHED,
    GUARD_STOPPED, /* the error says what the code did: "it crashed ..." */
    GUARD_NOT_STARTED,
};

/* Zeroed memory that children write and their parent reads. */
void *guard_share(size_t size, struct error *error);
void guard_unshare(void *memory, size_t size);

enum guard_outcome guard_run(void (*work)(void *context), void *context, struct progress *progress,
                             unsigned max_still_seconds, struct error *error);

#endif
