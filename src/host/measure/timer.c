#include "host/measure/timer.h"

#include <glib.h>
#include <time.h>

enum {
    TRIES = 8,
    RATE_NANOSECONDS = 2000000,
    STEP_READINGS = 2000,
    CHAIN_ITERATIONS = 320,
};

struct instant {
    uint64_t ticks;
    int64_t nanoseconds;
};

/* Of several tries, the one least likely to have been interrupted. */
static struct instant read_both_clocks(void)
{
    struct instant best = {0};
    uint64_t min_gap = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        struct timespec now;
        uint64_t before = timer_read();
        clock_gettime(CLOCK_MONOTONIC_RAW, &now);
        uint64_t gap = timer_read() - before;
        if (gap < min_gap) {
            min_gap = gap;
            best = (struct instant){before + gap / 2, now.tv_sec * 1000000000 + now.tv_nsec};
        }
    }
    return best;
}

double timer_ticks_per_second(void)
{
    static double rate;
    if (rate == 0) {
        struct instant start = read_both_clocks(), end;
        do
            end = read_both_clocks();
        while (end.nanoseconds - start.nanoseconds < RATE_NANOSECONDS);
        rate = 1e9 * (end.ticks - start.ticks) / (end.nanoseconds - start.nanoseconds);
    }
    return rate;
}

static int compare_ticks(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Times delays of many lengths. Some counters add one to a reading that would repeat the last, or
 * round their step both ways, so durations a tick apart count as one unless all of them are. */
uint64_t timer_step(void)
{
    uint64_t durations[STEP_READINGS], gaps[STEP_READINGS];
    for (int i = 0; i < STEP_READINGS; i++) {
        uint64_t start = timer_read();
        for (volatile int left = i % 500; left > 0; left--) {
        }
        durations[i] = timer_read() - start;
    }
    qsort(durations, STEP_READINGS, sizeof *durations, compare_ticks);
    size_t gap_count = 0, distinct = 1;
    for (int i = 1; i < STEP_READINGS / 2; i++) {
        uint64_t gap = durations[i] - durations[i - 1];
        distinct += gap > 0;
        if (gap > 1)
            gaps[gap_count++] = gap;
    }
    if (gap_count * 4 < distinct)
        return 1;
    qsort(gaps, gap_count, sizeof *gaps, compare_ticks);
    return gaps[gap_count / 2];
}

double timer_cycles_per_tick(void)
{
    uint64_t best = UINT64_MAX, overhead = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t start = timer_read();
        clock_chain(NULL, 1);
        uint64_t middle = timer_read();
        clock_chain(NULL, 1 + CHAIN_ITERATIONS);
        uint64_t end = timer_read();
        overhead = MIN(overhead, middle - start);
        best = MIN(best, end - middle);
    }
    return (double)CHAIN_ITERATIONS * CLOCK_CHAIN_CYCLES / (double)(best - overhead);
}
