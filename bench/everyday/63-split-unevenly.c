/* A triangle's rows are split in the middle, which leaves one thread three quarters. */
#include "two_cores.h"

enum {
    ROWS = 3000
};

static void compare_rows(int first, int end)
{
    for (int row = first; row < end; row++)
        for (int column = 0; column < row; column++)
            KEEP(scramble((uint64_t)row << 32 | column, 4));
}

static void take_half(int thread)
{
    compare_rows(thread * ROWS / 2, (thread + 1) * ROWS / 2);
}

static void before(void)
{
    compare_rows(0, ROWS);
}

static void after(void)
{
    on_both_threads(take_half);
}
