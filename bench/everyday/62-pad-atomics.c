/* Two threads' atomic counters move from one line to a line each. */
#include "two_cores.h"

static _Alignas(LINE_PAIR) atomic_ulong counters[2 * LINE_PAIR / sizeof(atomic_ulong)];
static size_t spacing;

static void count(int thread)
{
    atomic_ulong *counter = &counters[thread * spacing];
    for (uint64_t i = 0; i < 2000000; i++)
        atomic_fetch_add_explicit(counter, scramble(i, 2) & 1, memory_order_relaxed);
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
