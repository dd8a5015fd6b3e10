/* Calls whose number and shape are known: `leaf` runs 100 rounds under `light`, 900 under `heavy`.
 */
#if __has_attribute(noipa)
#define KEEP __attribute__((noipa))
#else
#define KEEP __attribute__((noinline))
#endif

static volatile unsigned sink;

static inline __attribute__((always_inline)) void stir(void)
{
    sink = sink * 2654435761U + 1;
}

KEEP void leaf(int rounds)
{
    while (rounds--)
        stir();
}

KEEP void light(void)
{
    leaf(100);
    sink++;
}

KEEP void heavy(void)
{
    for (volatile int i = 0; i < 3; i++)
        leaf(300); /* the call in heavy */
}

KEEP void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    sink++;
}

int main(void)
{
    light();
    heavy();
    descend(20);
    return 0;
}
