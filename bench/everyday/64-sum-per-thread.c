/* Each thread keeps its own sum, and adds it to the shared atomic once. */
#include "two_cores.h"

enum {
    ITEMS = 400000
};

static _Alignas(LINE_PAIR) atomic_ulong total;

static void add_each(int thread)
{
    for (uint64_t i = 0; i < ITEMS; i++)
        atomic_fetch_add_explicit(&total, scramble(i + thread, 16), memory_order_relaxed);
}

static void add_once(int thread)
{
    uint64_t sum = 0;
    for (uint64_t i = 0; i < ITEMS; i++)
        sum += scramble(i + thread, 16);
    atomic_fetch_add_explicit(&total, sum, memory_order_relaxed);
}

static void before(void)
{
    on_both_threads(add_each);
}

static void after(void)
{
    on_both_threads(add_once);
}
