/* OpenMP shares out the outer loop, not the inner one. */
#include "two_cores.h"

enum {
    ROWS = 16000,
    COLUMNS = 256
};

static uint64_t weight(int row, int column)
{
    return scramble((uint64_t)row * COLUMNS + column, 6);
}

static void before(void)
{
    pin_team(2);
    uint64_t sum = 0;
    for (int row = 0; row < ROWS; row++) {
#pragma omp parallel for num_threads(2) reduction(+ : sum)
        for (int column = 0; column < COLUMNS; column++)
            sum += weight(row, column);
    }
    KEEP(sum);
}

static void after(void)
{
    pin_team(2);
    uint64_t sum = 0;
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            sum += weight(row, column);
    KEEP(sum);
}
