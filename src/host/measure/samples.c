#include "host/measure/samples.h"

#include <glib.h>
#include <math.h>

/* The clock chain is itself read no better than this. */
static const double CLOCK_ERROR = 0.002;
/* Moving code in memory makes differences of this size. */
static const double MIN_SHARE = 0.01, MIN_CYCLES = 0.02;
static const double NOTABLE_SHARING = 1.15;

static int compare_cycles(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return (a->cycles > b->cycles) - (a->cycles < b->cycles);
}

static size_t move_quiet_first(struct sample *samples, size_t count, double quiet_limit)
{
    size_t quiet = 0;
    for (size_t i = 0; i < count; i++) {
        struct sample sample = samples[i];
        if (sample.cycles_per_nop <= quiet_limit) {
            samples[i] = samples[quiet];
            samples[quiet++] = sample;
        }
    }
    return quiet;
}

static const struct sample *quantile(const struct sample *sorted, size_t count, double fraction)
{
    return &sorted[lround(fraction * (double)(count - 1))];
}

static int compare_probes(const void *left, const void *right)
{
    const struct sample *a = left, *b = right;
    return (a->cycles_per_nop > b->cycles_per_nop) - (a->cycles_per_nop < b->cycles_per_nop);
}

/* A slow chain takes the same time however busy the sibling is, and so needs no quiet core. */
static bool ignores_sibling(struct sample *samples, size_t count, struct sample_rules rules)
{
    if (count < 8 * rules.min_quiet)
        return false;
    qsort(samples, count, sizeof *samples, compare_probes);
    if (quantile(samples, count, 0.5)->cycles_per_nop <
        NOTABLE_SHARING * quantile(samples, count, 0.05)->cycles_per_nop)
        return false;
    qsort(samples, count, sizeof *samples, compare_cycles);
    return quantile(samples, count, 0.5)->cycles <=
           (1 + rules.tolerance / 2) * quantile(samples, count, 0.02)->cycles;
}

struct measurement samples_summarise(struct sample *samples, size_t count,
                                     struct sample_rules rules)
{
    size_t quiet = move_quiet_first(samples, count, rules.quiet_limit);
    bool has_quiet = quiet >= rules.min_quiet;
    size_t used = has_quiet ? quiet : count;
    has_quiet = has_quiet || ignores_sibling(samples, count, rules);
    qsort(samples, used, sizeof *samples, compare_cycles);
    /* Among disturbed samples, only the very best come near the truth. */
    const struct sample *chosen = quantile(samples, used, has_quiet ? 0.25 : 0.01);
    struct measurement result = {
        .cycles = chosen->cycles,
        .low = quantile(samples, used, has_quiet ? 0.05 : 0)->cycles,
        .median = quantile(samples, used, 0.5)->cycles,
        .cycle_nanoseconds = chosen->cycle_nanoseconds,
        .samples = count,
        .quiet_samples = quiet,
    };
    if (!has_quiet)
        result.doubt = count < rules.min_quiet ? INSTABILITY_TOO_FEW : INSTABILITY_SHARED;
    else if (result.median - result.low > rules.tolerance * result.cycles)
        result.doubt = INSTABILITY_SCATTERED;
    result.low *= 1 - CLOCK_ERROR;
    result.high = result.median * (1 + CLOCK_ERROR);
    return result;
}

struct measurement measurement_less(const struct measurement *whole, const struct measurement *part,
                                    double divisor)
{
    return (struct measurement){
        .cycles = fmax(0, whole->cycles - part->cycles) / divisor,
        .low = fmax(0, whole->low - part->high) / divisor,
        .high = fmax(0, whole->high - part->low) / divisor,
        .median = fmax(0, whole->median - part->median) / divisor,
        .cycle_nanoseconds = whole->cycle_nanoseconds,
        .samples = MIN(whole->samples, part->samples),
        .quiet_samples = MIN(whole->quiet_samples, part->quiet_samples),
        .doubt = whole->doubt ? whole->doubt : part->doubt,
    };
}

static bool is_slower(const struct measurement *slow, const struct measurement *fast)
{
    /* Unless the core is known to have been quiet, a sibling may have taken half of it. */
    bool was_quiet = slow->doubt == INSTABILITY_NONE || slow->doubt == INSTABILITY_SCATTERED;
    return slow->low / (was_quiet ? 1 : 2) > fast->high * (1 + MIN_SHARE) + MIN_CYCLES;
}

bool measurements_differ(const struct measurement *a, const struct measurement *b)
{
    return is_slower(a, b) || is_slower(b, a);
}

const char *doubt_reason(enum instability doubt)
{
    static const char *const reasons[] = {
        [INSTABILITY_TOO_FEW] = "there was time for too few samples",
        [INSTABILITY_SHARED] = "another thread kept the same core busy, so it may be too high",
        [INSTABILITY_SCATTERED] = "its cost varies, even while the core seems quiet",
        [INSTABILITY_STOPS] = "the region is too short for the stops at its marks; mark more work",
    };
    return reasons[doubt];
}
