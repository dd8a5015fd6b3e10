#include "host/calibrate/idle_sibling.h"

#include <glib.h>
#include <math.h>

enum {
    /* More would all suffer from one spell of bad luck, such as a badly trained predictor. */
    MAX_IN_A_ROW = 7,
    MICROSECONDS_ON_A_CORE = 5000,
    BATCH_STEPS = 2000,
};

static const double BATCH_SECONDS = 12e-6;

static double time_batch(struct stopwatch *watch, const struct idle_sibling_timing *timing)
{
    return stopwatch_time(watch, kernel_run, timing->kernel, timing->iterations) - watch->overhead;
}

static void size_batch(struct stopwatch *watch, struct idle_sibling_timing *timing)
{
    double wanted = fmax(BATCH_SECONDS * watch->units_per_second, BATCH_STEPS * watch->step);
    timing->iterations = MAX(timing->iterations, 1);
    while (fmin(time_batch(watch, timing), time_batch(watch, timing)) < wanted)
        timing->iterations += timing->iterations / 2 + 1;
}

/* Reads the core again, and says whether it was quiet both then and now. */
static bool stays_quiet(struct stopwatch *watch, double limit, struct core_state *state,
                        double *units_per_cycle)
{
    struct core_state before = *state;
    *state = stopwatch_read_core(watch);
    *units_per_cycle = fmin(before.units_per_cycle, state->units_per_cycle);
    return fmax(before.units_per_nop, state->units_per_nop) <= limit * *units_per_cycle;
}

static void use_idle_sibling(struct stopwatch *watch, double limit, struct core_state *state,
                             struct idle_sibling_timing *timing)
{
    double units_per_cycle;
    kernel_warm(timing->kernel);
    time_batch(watch, timing);
    if (!stays_quiet(watch, limit, state, &units_per_cycle))
        return;
    for (unsigned i = 0; i < MAX_IN_A_ROW && timing->count < IDLE_SIBLING_SAMPLES; i++) {
        double units = time_batch(watch, timing);
        if (!stays_quiet(watch, limit, state, &units_per_cycle))
            return;
        timing->cycles[timing->count++] = units / units_per_cycle / (double)timing->iterations;
    }
}

bool idle_sibling_sample(struct stopwatch *watch, struct idle_sibling_timing *timing,
                         double seconds)
{
    int64_t now = g_get_monotonic_time(), end = now + (int64_t)(seconds * G_USEC_PER_SEC);
    int64_t next_move = now + MICROSECONDS_ON_A_CORE;
    double limit = quiet_limit(&watch->quiet), units_per_cycle;
    size_batch(watch, timing);
    struct core_state state = stopwatch_read_core(watch);
    for (; timing->count < IDLE_SIBLING_SAMPLES && now < end; now = g_get_monotonic_time()) {
        if (stays_quiet(watch, limit, &state, &units_per_cycle)) {
            use_idle_sibling(watch, limit, &state, timing);
            next_move = g_get_monotonic_time() + MICROSECONDS_ON_A_CORE;
        } else if (now > next_move) {
            pin_next(&watch->pin);
            next_move = g_get_monotonic_time() + MICROSECONDS_ON_A_CORE;
        }
    }
    return timing->count == IDLE_SIBLING_SAMPLES;
}
