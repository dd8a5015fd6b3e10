/* sampled phases|threads|string|gaps ROUNDS: runs that are long enough to be sampled. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    TABLE = 1 << 16,
    BYTES = 1 << 20,
};

static long rounds;

/* Three cycles a multiply, and eight multiplies a round. */
__attribute__((noinline)) unsigned long multiply(unsigned long x, long count)
{
    for (long i = 0; i < count; i++)
        __asm__ volatile(".rept 8; imul %0, %0; .endr" : "+r"(x));
    return x;
}

/* A random branch and a load from 512 KiB in each round. */
__attribute__((noinline)) unsigned long gamble(unsigned long x, long count)
{
    static volatile unsigned long table[TABLE];
    for (long i = 0; i < count; i++) {
        __asm__ volatile(".rept 24; nop; .endr");
        x = x * 6364136223846793005 + 1442695040888963407;
        if (x >> 63)
            (void)table[(x >> 32) % TABLE];
    }
    return x;
}

static void *phases(void *argument)
{
    unsigned long x = 1;
    for (long i = 0; i < rounds; i++) {
        x = gamble(x, 1000 + (long)(x >> 54));
        multiply(x, 5000);
    }
    return argument;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    rounds = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "threads") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, phases, NULL);
        phases(NULL);
        return pthread_join(thread, NULL);
    }
    if (strcmp(argv[1], "string") == 0) {
        static char bytes[BYTES];
        multiply(1, 3100000);
        for (long i = 0; i < rounds; i++) {
            char *to = bytes;
            long words = BYTES / 8;
            __asm__ volatile("rep stosq" : "+D"(to), "+c"(words) : "a"(0) : "memory");
            multiply(1, 20000);
        }
    } else if (strcmp(argv[1], "gaps") == 0) {
        unsigned long x = gamble(1, 40000);
        for (long i = 0; i < (rounds < 1000 ? 500 : 20); i++)
            x += multiply(gamble(x, rounds), rounds < 1000 ? 2 : 6000);
    } else {
        phases(NULL);
    }
    return 0;
}
