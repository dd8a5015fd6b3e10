#include "host/measure/quiet.h"

#include <math.h>
#include <stdbool.h>

enum {
    MIN_IN_PEAK = 5,
    NEIGHBOURS = 40, /* the bins above a peak, of which none may dwarf it */
    DWARFING = 3,
};

static const double MIN_CYCLES = 1.0 / 32, BIN_RATIO = 1.005, MARGIN = 1.025;
/* Two threads get half of the width each. This leaves room for cores whose NOPs fall short. */
static const double MIN_SHARE_OF_WIDTH = 0.8;

void quiet_learn(struct quiet_level *level, double cycles_per_nop)
{
    double bin = log(cycles_per_nop / MIN_CYCLES) / log(BIN_RATIO);
    if (bin >= 0 && bin < QUIET_BINS)
        level->counts[(int)bin]++;
}

/* A peak may straddle two bins. */
static unsigned height(const struct quiet_level *level, int bin)
{
    return bin + 1 < QUIET_BINS ? level->counts[bin] + level->counts[bin + 1] : 0;
}

static bool is_peak(const struct quiet_level *level, int bin)
{
    for (int above = bin + 1; above <= bin + NEIGHBOURS; above++)
        if (height(level, above) > DWARFING * height(level, bin))
            return false;
    return height(level, bin) >= MIN_IN_PEAK;
}

double quiet_limit(const struct quiet_level *level)
{
    double max = level->core_width ? 1 / (level->core_width * MIN_SHARE_OF_WIDTH) : INFINITY;
    for (int bin = 0; bin < QUIET_BINS; bin++)
        if (is_peak(level, bin))
            return fmin(max, MIN_CYCLES * pow(BIN_RATIO, bin + 1) * MARGIN);
    return 0;
}
