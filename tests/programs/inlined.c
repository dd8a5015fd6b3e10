/* walk() holds two copies of mix(), one of them by way of step(). */
volatile unsigned sink;

static inline __attribute__((always_inline)) void mix(unsigned value)
{
    sink = value * 77777; /* in mix */
}

static inline __attribute__((always_inline)) void step(unsigned value)
{
    mix(value ^ sink); /* in step */
    sink = 1;
}

__attribute__((noinline)) void walk(unsigned rounds)
{
    for (volatile unsigned i = 0; i < rounds; i++)
        step(i); /* in the loop */

    mix(rounds); /* after the loop */
    if (sink == 5)
        sink = sink / rounds; /* never runs */
}

int main(int argc, char **argv)
{
    (void)argv;
    walk(1000 * argc);
    return 0;
}
