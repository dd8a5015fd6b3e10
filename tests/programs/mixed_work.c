/* A little of what real programs do: calls, a signal, sorting, floating point and formatting. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static volatile sig_atomic_t signals;

static void on_signal(int number)
{
    signals += number == SIGUSR1;
}

__attribute__((noinline)) static int fibonacci(int n)
{
    volatile int result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    return result;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    static double numbers[500];
    char text[32];
    long long length = 0;
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    for (int i = 0; i < 500; i++)
        numbers[i] = sin(i) * exp(i % 7) / (i + 1);
    qsort(numbers, 500, sizeof *numbers, compare);
    for (int i = 0; i < 100; i++)
        length += snprintf(text, sizeof text, "%g", numbers[i]);
    return fibonacci(12) != 144 || signals != 1 || length < 100;
}
