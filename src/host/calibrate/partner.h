/* A second thread for a probe, on another core that shares the last-level cache. */
#ifndef TAKT_HOST_CALIBRATE_PARTNER_H
#define TAKT_HOST_CALIBRATE_PARTNER_H

#include "host/calibrate/lab.h"

#include <pthread.h>

/* Starts a thread that is pinned to `cpu`, or gives up. */
pthread_t partner_start_on(struct lab *lab, int cpu, void *(*run)(void *context), void *context);

/* The median of what `read` gives while `serve` runs on the other core. `context` is filled with
 * zeros before each pair of calls. A hypervisor may move the two to different dies, or to one
 * core, whatever Linux says. So a reading counts only if, before and after it, a line came slower
 * than from the L3 and quicker than from memory. It gives up without such a core. */
struct duet {
    double (*read)(void *context);
    void *(*serve)(void *context);
    void *context;
    size_t context_bytes;
};
double partner_median(struct lab *lab, struct duet duet);

double partner_nanoseconds(clockid_t clock);

#endif
