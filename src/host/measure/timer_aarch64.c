#include "host/measure/timer.h"

#ifdef __aarch64__

const char timer_name[] = "cntvct";

uint64_t timer_read(void)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
}

void clock_chain(void *context, uint64_t iterations)
{
    (void)context;
    uint64_t sum = iterations, addend = timer_read();
    __asm__ volatile(".p2align 6\n"
                     "1: .rept %c3\n add %1, %1, %2\n .endr\n"
                     "subs %0, %0, 1\n b.ne 1b"
                     : "+&r"(iterations), "+&r"(sum)
                     : "r"(addend), "i"(CLOCK_CHAIN_CYCLES)
                     : "cc");
}

/* The product stays the same, as some small cores finish early on short operands. */
void slow_chain(void *context, uint64_t iterations)
{
    (void)context;
    uint64_t product = 1;
    __asm__ volatile(".p2align 6\n"
                     "1: .rept %c2\n mul %1, %1, %1\n .endr\n"
                     "subs %0, %0, 1\n b.ne 1b"
                     : "+&r"(iterations), "+&r"(product)
                     : "i"(SLOW_CHAIN_LINKS)
                     : "cc");
}

void width_probe(void *context, uint64_t iterations)
{
    (void)context;
    __asm__ volatile(".p2align 6\n"
                     "1: .rept %c1\n nop\n .endr\n"
                     "subs %0, %0, 1\n b.ne 1b"
                     : "+r"(iterations)
                     : "i"(WIDTH_PROBE_NOPS)
                     : "cc");
}

#endif
