/* Results that are known beforehand, and that every architecture has instructions for. */
volatile int six = 6, seven = 7, rounds = 10, sink;
volatile double tenth = 0.1, double_sink;
volatile float single = 4.25F, single_sink;
volatile int big = 0x12345678;
volatile long long wide_sink;
int counter = 0x123456;

__attribute__((noinline)) void multiply(void)
{
    for (int i = 0; i < rounds; i++)
        sink = six * seven;
}

/* A call for each, so that MIPS has the operation in a delay slot. */
__attribute__((noinline)) int flip(int i)
{
    return i ^ 0x55;
}

__attribute__((noinline)) void reals(void)
{
    double_sink = tenth * tenth;
    single_sink = single * single;
}

/* In memory, where the architecture can. */
__attribute__((noinline)) void bump(void)
{
    __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
}

/* In two registers, where they have 32 bits. */
__attribute__((noinline)) void widen(void)
{
    wide_sink = (long long)big * big;
}

int main(void)
{
    multiply();
    for (int i = 0; i < rounds; i++)
        sink = flip(i);
    reals();
    bump();
    widen();
}
