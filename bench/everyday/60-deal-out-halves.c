/* Each thread updates one half of an array, not every other item. */
#include "two_cores.h"

enum {
    ITEMS = 2048
};

static _Alignas(LINE_PAIR) uint64_t states[ITEMS];

static void advance(int first, int end, int step)
{
    for (int pass = 0; pass < 2000; pass++) {
        for (int i = first; i < end; i += step)
            states[i] = scramble(states[i] + i, 3);
        KEEP(states);
    }
}

static void take_every_other(int thread)
{
    advance(thread, ITEMS, 2);
}

static void take_half(int thread)
{
    advance(thread * ITEMS / 2, (thread + 1) * ITEMS / 2, 1);
}

static void before(void)
{
    on_both_threads(take_every_other);
}

static void after(void)
{
    on_both_threads(take_half);
}
