/* From many noisy samples of one cost to a figure and its interval. Noise nearly always adds, so
 * the figure comes from the low end of the samples that had the core to themselves. */
#ifndef TAKT_HOST_MEASURE_SAMPLES_H
#define TAKT_HOST_MEASURE_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>

struct sample {
    float cycles;
    float cycle_nanoseconds;
    float cycles_per_nop; /* of the width probes around it */
};

enum instability {
    INSTABILITY_NONE,
    INSTABILITY_TOO_FEW,   /* the time ran out */
    INSTABILITY_SHARED,    /* too few samples had the core to themselves */
    INSTABILITY_SCATTERED, /* the quiet samples disagree */
    INSTABILITY_STOPS,     /* at a region's marks, they cost too much of its time */
};

struct measurement {
    double cycles, low, high;
    double median; /* suits code whose cost varies by itself, such as a chase through memory */
    double cycle_nanoseconds;
    size_t samples, quiet_samples;
    enum instability doubt; /* stable if none */
};

struct sample_rules {
    double quiet_limit; /* the most cycles_per_nop of a quiet sample */
    size_t min_quiet;
    double tolerance; /* the widest stable interval, as a fraction of the figure */
};

/* Needs a sample at least, and reorders them. */
struct measurement samples_summarise(struct sample *samples, size_t count,
                                     struct sample_rules rules);

/* (whole - part) / divisor, never below 0. It is as doubtful as the more doubtful of the two. */
struct measurement measurement_less(const struct measurement *whole, const struct measurement *part,
                                    double divisor);

/* Whether one is slower than the other by more than noise can explain. */
bool measurements_differ(const struct measurement *a, const struct measurement *b);

/* As in "not stable: ...". NULL for none. */
const char *doubt_reason(enum instability doubt);

#endif
