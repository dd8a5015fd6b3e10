/* Measures pieces of code in core cycles, on a machine whose clock moves and whose cores are
 * shared.
 *
 * A sample is a few short batches of one candidate, between readings of the core's state. It is
 * the best batch over the best clock, which are close enough in time to share a frequency. The
 * candidates take turns, moving from core to core, until each is stable or the time is up. On a
 * quiet core that takes about a millisecond for each. */
#ifndef TAKT_HOST_MEASURE_CAMPAIGN_H
#define TAKT_HOST_MEASURE_CAMPAIGN_H

#include "host/measure/samples.h"
#include "host/measure/stopwatch.h"

struct timed_candidate {
    /* Runs so many iterations, one at least. What it costs to start and end is taken out. */
    timed_code *run;
    void *context;
    /* Optional, and not timed: called before each sample, to fill the caches again. */
    void (*warm)(void *context);
    uint64_t min_iterations; /* in a batch, for code whose iterations differ; may be 0 */
    bool has_setup;          /* starting may cost it far more than a call */

    struct measurement result; /* for one iteration */
};

struct campaign_limits {
    double min_seconds; /* before anything counts as stable */
    double max_seconds; /* but each candidate gets one sample */
    double tolerance;   /* the widest stable interval: 0.01 for 1% */
};

/* Sets each candidate's result. The watch keeps what it learns of the core, so after one campaign
 * of 0.2 s or more, later ones need no min_seconds. */
void campaign_run(struct stopwatch *watch, struct timed_candidate *candidates, size_t count,
                  struct campaign_limits limits);

#endif
