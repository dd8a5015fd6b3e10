#include "host/measure/noise_stats.h"

#include <glib.h>
#include <math.h>

/* Welford's update. A plain sum of squares would lose a small variance beside a large mean. */
static void moments_add(struct moments *moments, double value)
{
    double distance = value - moments->mean;
    moments->count++;
    moments->mean += distance / (double)moments->count;
    moments->squares += distance * (value - moments->mean);
}

static double moments_variance(const struct moments *moments)
{
    return moments->squares / (double)moments->count;
}

void histogram_add(struct histogram *histogram, uint64_t value)
{
    size_t shift = 0;
    while (value >> shift >= 2 * HISTOGRAM_OCTAVE)
        shift++;
    histogram->bins[shift * HISTOGRAM_OCTAVE + (value >> shift)]++;
    histogram->total++;
}

uint64_t histogram_value(size_t bin)
{
    if (bin < HISTOGRAM_OCTAVE)
        return bin;
    return (uint64_t)(HISTOGRAM_OCTAVE + bin % HISTOGRAM_OCTAVE) << (bin / HISTOGRAM_OCTAVE - 1);
}

uint64_t histogram_quantile(const struct histogram *histogram, double share)
{
    double wanted = fmax(1, share * (double)histogram->total);
    uint64_t seen = 0;
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        seen += histogram->bins[bin];
        if ((double)seen >= wanted)
            return histogram_value(bin);
    }
    return 0;
}

uint64_t histogram_count(const struct histogram *histogram, uint64_t low, uint64_t high)
{
    uint64_t count = 0;
    for (size_t bin = 0; bin < HISTOGRAM_BINS && histogram_value(bin) <= high; bin++)
        if (histogram_value(bin) >= low)
            count += histogram->bins[bin];
    return count;
}

void noise_series_add(struct noise_series *series, const uint64_t *samples, size_t count)
{
    for (const uint64_t *sample = samples; sample < samples + count; sample++) {
        if (series->open.count == 0)
            series->open_min = series->open_max = *sample;
        series->open_min = MIN(series->open_min, *sample);
        series->open_max = MAX(series->open_max, *sample);
        moments_add(&series->open, (double)*sample);
        histogram_add(&series->histogram, *sample);
    }
}

void noise_series_close(struct noise_series *series)
{
    uint64_t min = series->open_min;
    series->min = series->minima.count == 0 ? min : MIN(series->min, min);
    series->highest_min = MAX(series->highest_min, min);
    series->max_deviation = MAX(series->max_deviation, series->open_max - min);
    series->spurious_minima += min < series->last_min;
    series->last_min = min;
    moments_add(&series->minima, (double)min);
    moments_add(&series->variances, moments_variance(&series->open));
    series->open = (struct moments){0};
}

struct noise_summary noise_summarise(const struct noise_series *series)
{
    uint64_t median = histogram_quantile(&series->histogram, 0.5);
    return (struct noise_summary){
        .min = series->min,
        .median = MAX(series->min, median), /* rounding may take it below the least sample */
        .highest_min = series->highest_min,
        .max_deviation = series->max_deviation,
        .spurious_minima = series->spurious_minima,
        .variance_of_minima = moments_variance(&series->minima),
        .mean_variance = series->variances.mean,
        .variance_of_variances = moments_variance(&series->variances),
    };
}
