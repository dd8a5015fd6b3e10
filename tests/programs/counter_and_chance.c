/* Prints two readings of the counter 20,000 instructions apart, its CPU, and random numbers. */
#include <stdio.h>
#include <x86intrin.h>

int main(void)
{
    unsigned cpu;
    unsigned long long first = __rdtsc(), wide, seed;
    __asm__ volatile("mov $10000, %%ecx; 1: dec %%ecx; jnz 1b" : : : "rcx");
    unsigned long long second = __rdtscp(&cpu), narrow = -1, half = -1;
    while (!_rdrand64_step(&wide) || !_rdseed64_step(&seed))
        continue;
    __asm__ volatile("rdrand %w0; rdrand %k1" : "+r"(narrow), "+r"(half));
    printf("%llu %llu %u %llu %llu %llu %llu\n", first, second, cpu, wide, seed, narrow, half);
}
