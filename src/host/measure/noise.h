/* Paoloni's experiment in user space: time nothing, in ensembles of samples, with each way of
 * serialising. The methods take turns, an ensemble each, so that all meet the same conditions.
 * Probes between the turns gather the evidence for the causes of the noise. */
#ifndef TAKT_HOST_MEASURE_NOISE_H
#define TAKT_HOST_MEASURE_NOISE_H

#include "host/measure/noise_causes.h"
#include "host/measure/noise_methods.h"
#include "host/measure/pin.h"

struct noise {
    unsigned samples;                              /* in each ensemble */
    unsigned ensembles, ensembles_wanted;          /* of each method */
    double expected_seconds;                       /* for all that are wanted */
    struct noise_series series[NOISE_METHODS_MAX]; /* as noise_methods */
    struct noise_facts facts;
    struct noise_cause causes[NOISE_CAUSES_MAX];
    size_t cause_count;
    struct pin pin;
};

/* Watches the machine for under a second, pins the thread, and plans. With `samples` 0, it takes
 * as many as fit in a few seconds. Returns NULL on failure. The result is freed with g_free. */
struct noise *noise_start(unsigned ensembles, unsigned samples, struct error *error);

/* Takes one ensemble with each method. */
void noise_take_turn(struct noise *noise);

/* Unpins the thread and judges the causes, after a turn at least. */
void noise_finish(struct noise *noise);

/* The default size of an ensemble, given the time that a sample of every method takes. */
unsigned noise_default_samples(unsigned ensembles, double seconds_per_sample);

#endif
