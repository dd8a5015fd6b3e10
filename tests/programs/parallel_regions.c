/* Three functions share one pool of OpenMP's threads. Each round of `before`, `kernel` and `after`
 * calls `step` 2, 4 and 8 times. */
#include "../../include/takt/regions.h"

#define NAMED __attribute__((noinline))

NAMED void step(void)
{
    unsigned long x = 3;
    for (int i = 0; i < 20000; i++) {
        x *= x;
        __asm__ volatile("" : "+r"(x));
    }
}

NAMED void before(void)
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++)
        step();
}

NAMED void kernel(void)
{
    TAKT_BEGIN("marked");
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 4; i++)
        step();
    TAKT_END();
}

NAMED void after(void)
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 8; i++)
        step();
}

NAMED void make_tasks(void)
{
    for (int i = 0; i < 4; i++) {
#pragma omp task
        step();
    }
}

int main(void)
{
    for (int round = 0; round < 3; round++) {
        before();
        kernel();
        after();
    }
#pragma omp parallel num_threads(2)
#pragma omp single
    make_tasks();
}
