/* Paoloni's statistics ("How to Benchmark Code Execution Times on Intel IA-32 and IA-64 Instruction
 * Set Architectures", Intel, 2010), gathered as the samples arrive, in constant memory. An ensemble
 * is a run of samples. Every structure here starts zeroed. */
#ifndef TAKT_HOST_MEASURE_NOISE_STATS_H
#define TAKT_HOST_MEASURE_NOISE_STATS_H

#include <stddef.h>
#include <stdint.h>

struct moments {
    uint64_t count;
    double mean;
    double squares; /* the sum of the squared distances from the mean */
};

/* Values below 2 * HISTOGRAM_OCTAVE have a bin each; others are rounded down by under 0.4%. */
enum {
    HISTOGRAM_OCTAVE = 256,
    HISTOGRAM_BINS = 57 * HISTOGRAM_OCTAVE,
};

struct histogram {
    uint64_t total;
    uint64_t bins[HISTOGRAM_BINS];
};

void histogram_add(struct histogram *histogram, uint64_t value);

/* The least value that falls in a bin. */
uint64_t histogram_value(size_t bin);

/* The least value that `share` of the values do not exceed; 0 if there are none. */
uint64_t histogram_quantile(const struct histogram *histogram, double share);

/* How many values, once rounded, lie from `low` to `high`, inclusive. */
uint64_t histogram_count(const struct histogram *histogram, uint64_t low, uint64_t high);

struct noise_series {
    struct moments open; /* the ensemble that is being filled */
    uint64_t open_min, open_max;
    struct moments minima, variances;
    uint64_t min, highest_min, last_min, max_deviation, spurious_minima;
    struct histogram histogram;
};

void noise_series_add(struct noise_series *series, const uint64_t *samples, size_t count);

/* Ends the open ensemble, which must hold a sample. */
void noise_series_close(struct noise_series *series);

/* In the samples' unit. Variances divide by the count, not by one less. */
struct noise_summary {
    uint64_t min, median;
    uint64_t highest_min;     /* of the ensembles' minima */
    uint64_t max_deviation;   /* the widest range within one ensemble */
    uint64_t spurious_minima; /* the ensembles whose minimum is below that of the one before */
    double variance_of_minima, mean_variance, variance_of_variances;
};

struct noise_summary noise_summarise(const struct noise_series *series);

#endif
