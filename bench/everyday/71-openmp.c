/* Each step of a simulation becomes an OpenMP loop on two threads. */
#include "two_cores.h"

enum {
    CELLS = 8192
};

static uint64_t cells[CELLS];

static void simulate(int threads)
{
    pin_team(threads);
    for (int step = 0; step < 1000; step++) {
#pragma omp parallel for num_threads(threads)
        for (int i = 0; i < CELLS; i++)
            cells[i] = scramble(cells[i] + i, 8);
    }
    KEEP(cells);
}

static void before(void)
{
    simulate(1);
}

static void after(void)
{
    simulate(2);
}
