/* main() holds two copies of the loop in power(), and a loop of its own around blend(). */
volatile unsigned long sink, rounds = 5000;

static inline __attribute__((always_inline)) unsigned long power(unsigned long x, unsigned long n)
{
    do
        x = x * x + 1;
    while (--n); /* in power */
    return x;
}

static inline __attribute__((always_inline)) unsigned long blend(unsigned long x)
{
    return x * 77777 ^ x >> 7;
}

int main(void)
{
    sink = power(sink, 3 * rounds);        /* first */
    sink = power(sink, 2 * rounds);        /* second */
    for (unsigned long i = rounds; i; i--) /* own */
        sink = blend(sink);
    return 0;
}
