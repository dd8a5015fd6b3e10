/* Results that are known beforehand. */
#include <pthread.h>

typedef float floats __attribute__((vector_size(16)));

volatile int six = 6, seven = 7, rounds = 10, sink;
volatile double tenth = 0.1, real_sink;
volatile floats ramp = {1, 2, 3, 4.25F}, vector_sink;

__attribute__((noinline)) void multiply(void)
{
    for (int i = 0; i < rounds; i++)
        sink = six * seven;
}

__attribute__((noinline)) void flip(void)
{
    for (int i = 0; i < rounds; i++)
        sink = i ^ 0x55;
}

__attribute__((noinline)) void reals(void)
{
    real_sink = tenth * tenth;
    vector_sink = ramp * ramp;
}

/* Gives 3000 different results, and then mostly 7. */
__attribute__((noinline)) void skew(void)
{
    for (int i = 0; i < 900 * rounds; i++) {
        sink = i < 3000 || i % 3 == 0 ? i + 100 : 0;
        sink ^= seven;
    }
}

static void *work(void *unused)
{
    flip();
    return unused;
}

int main(int argc, char **argv)
{
    multiply();
    flip();
    reals();
    skew();
    pthread_t thread;
    return argc > 1 && (pthread_create(&thread, 0, work, argv) || pthread_join(thread, 0));
}
