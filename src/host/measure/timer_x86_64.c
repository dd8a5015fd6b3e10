#include "host/measure/timer.h"

#ifdef __x86_64__

const char timer_name[] = "tsc";

/* CPUID would serialise too, but hypervisors trap it. Linux makes LFENCE wait on AMD as well. */
uint64_t timer_read(void)
{
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

/* Recent cores fold the addition of a constant while renaming, so this adds a register. */
void clock_chain(void *context, uint64_t iterations)
{
    (void)context;
    uint64_t sum = iterations, addend = timer_read();
    __asm__ volatile(".p2align 6\n"
                     "1: .rept %c3\n add %2, %1\n .endr\n"
                     "dec %0\n jnz 1b"
                     : "+&r"(iterations), "+&r"(sum)
                     : "r"(addend), "i"(CLOCK_CHAIN_CYCLES)
                     : "cc");
}

void slow_chain(void *context, uint64_t iterations)
{
    (void)context;
    uint64_t product = 3;
    __asm__ volatile(".p2align 6\n"
                     "1: .rept %c2\n imul %1, %1\n .endr\n"
                     "dec %0\n jnz 1b"
                     : "+&r"(iterations), "+&r"(product)
                     : "i"(SLOW_CHAIN_LINKS)
                     : "cc");
}

/* Four bytes each: denser code does not fit the micro-op cache of some cores. */
void width_probe(void *context, uint64_t iterations)
{
    (void)context;
    __asm__ volatile(".p2align 6\n"
                     "1: .rept %c1\n .byte 0x0f, 0x1f, 0x40, 0\n .endr\n"
                     "dec %0\n jnz 1b"
                     : "+r"(iterations)
                     : "i"(WIDTH_PROBE_NOPS)
                     : "cc");
}

#endif
