/* The smallest program with calls, inlining and memory accesses: a seed for profiles and ELF. */
static volatile int cells[4];

static inline int square(int number)
{
    return number * number;
}

__attribute__((noinline)) void store(int place)
{
    cells[place] += square(cells[place] + place);
}

__attribute__((noinline)) void work(void)
{
    for (int i = 0; i < 4; i++)
        store(i);
}

void start(void) __asm__("_start");
void start(void)
{
    work();
#ifdef __aarch64__
    __asm__ volatile("mov x8, 93; mov x0, 0; svc 0");
#else
    __asm__ volatile("syscall" : : "a"(60), "D"(0));
#endif
}
