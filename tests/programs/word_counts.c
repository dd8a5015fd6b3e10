/* Ordinary work for any architecture: formatting, parsing, allocation, sorting and recursion. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORDS = 500
};

static volatile int signals;

__attribute__((noinline)) void on_signal(int number)
{
    signals += number == SIGUSR1;
}

__attribute__((noinline)) int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Called 2 * fibonacci(n + 1) - 1 times. */
__attribute__((noinline)) long fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__attribute__((noinline)) double parse(const char *word)
{
    return log(1 + strtod(word, NULL));
}

int main(void)
{
    char *words[WORDS], text[32];
    double sum = 0;
    for (unsigned i = 0; i < WORDS; i++) {
        snprintf(text, sizeof text, "%.2f", i * 7919 % 1000 / 4.0);
        words[i] = strdup(text);
    }
    qsort(words, WORDS, sizeof *words, compare);
    for (unsigned i = 0; i < WORDS; i++) {
        sum += parse(words[i]);
        free(words[i]);
    }
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    printf("%.0f %ld %d\n", sum, fibonacci(15), signals);
    return 0;
}
