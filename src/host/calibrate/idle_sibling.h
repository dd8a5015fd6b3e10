/* Times a kernel while the core's sibling thread is idle. A shared core halves its queues and
 * buffers, so no other timing says anything of them. Where a campaign samples blindly and sorts
 * afterwards, this watches the core and starts when it falls quiet, however rarely it does. */
#ifndef TAKT_HOST_CALIBRATE_IDLE_SIBLING_H
#define TAKT_HOST_CALIBRATE_IDLE_SIBLING_H

#include "host/calibrate/kernel.h"
#include "host/measure/stopwatch.h"

enum {
    IDLE_SIBLING_SAMPLES = 21
};

/* Set the first two fields, and zero the rest. */
struct idle_sibling_timing {
    struct kernel *kernel;
    uint64_t iterations; /* in a batch; raised if that would be too brief */
    unsigned count;
    double cycles[IDLE_SIBLING_SAMPLES]; /* for an iteration */
};

/* Adds samples for so long at most. Returns whether it has them all. A campaign must have taught
 * the watch what quiet is. */
bool idle_sibling_sample(struct stopwatch *watch, struct idle_sibling_timing *timing,
                         double seconds);

#endif
