/* Two threads' plain counters move from one line to a line each. */
#include "two_cores.h"

static _Alignas(LINE_PAIR) volatile uint64_t counters[2 * LINE_PAIR / sizeof(uint64_t)];
static size_t spacing;

static void count(int thread)
{
    volatile uint64_t *counter = &counters[thread * spacing];
    for (uint64_t i = 0; i < 8000000; i++)
        *counter += scramble(i, 2) & 1;
}

static void before(void)
{
    spacing = 1;
    on_both_threads(count);
}

static void after(void)
{
    spacing = LINE_PAIR / sizeof *counters;
    on_both_threads(count);
}
