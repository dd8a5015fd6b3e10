/* Sums in parallel loops, whose chunks go to whichever thread is free. Prints the team's size. */
#include <stdio.h>

int omp_get_max_threads(void); /* the linter's compiler has no omp.h */

int main(void)
{
    long sum = 0;
    for (int round = 0; round < 20; round++) {
#pragma omp parallel for schedule(dynamic, 100) reduction(+ : sum)
        for (long i = 0; i < 20000; i++)
            sum += i * i % 7;
    }
    printf("%d %ld\n", omp_get_max_threads(), sum);
    return 0;
}
