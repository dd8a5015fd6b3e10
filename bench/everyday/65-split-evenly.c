/* Arithmetic is split evenly over two threads. */
#include "two_cores.h"

enum {
    ITEMS = 200000
};

static void hash_items(int first, int end)
{
    uint64_t hash = 0;
    for (int i = first; i < end; i++)
        hash = scramble(hash + i, 50);
    KEEP(hash);
}

static void take_half(int thread)
{
    hash_items(thread * ITEMS / 2, (thread + 1) * ITEMS / 2);
}

static void before(void)
{
    hash_items(0, ITEMS);
}

static void after(void)
{
    on_both_threads(take_half);
}
