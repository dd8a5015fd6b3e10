#include "host/measure/noise_methods.h"

#include <glib.h>

/* Readings that nothing orders may run backwards. */
static uint64_t elapsed(uint64_t start, uint64_t end)
{
    return end > start ? end - start : 0;
}

#if defined(__x86_64__)

#include <cpuid.h>

/* CPUID's cost depends on its leaf, so each asks for the same one. */
#define CPUID "xor %%eax, %%eax; cpuid;"

/* Both readings are in one statement, so that no compiler or sanitizer puts code between them. */
#define SAMPLER(name, start, end, after)                                                           \
    static void name(uint64_t *samples, size_t count)                                              \
    {                                                                                              \
        for (size_t i = 0; i < count; i++) {                                                       \
            uint64_t start_low, start_high, end_low, end_high;                                     \
            __asm__ volatile(start "mov %%eax, %k0; mov %%edx, %k1;" end                           \
                                   "mov %%eax, %k2; mov %%edx, %k3;" after                         \
                             : "=r"(start_low), "=r"(start_high), "=r"(end_low), "=r"(end_high)    \
                             :                                                                     \
                             : "rax", "rbx", "rcx", "rdx", "cc", "memory");                        \
            samples[i] = elapsed(start_high << 32 | start_low, end_high << 32 | end_low);          \
        }                                                                                          \
    }

SAMPLER(sample_plain, "rdtsc;", "rdtsc;", "")
SAMPLER(sample_cpuid, CPUID "rdtsc;", CPUID "rdtsc;", "")
SAMPLER(sample_paoloni, CPUID "rdtsc;", "rdtscp;", CPUID)
SAMPLER(sample_lfence, "lfence; rdtsc; lfence;", "lfence; rdtsc;", "lfence")

const struct noise_method noise_methods[] = {
    {"none", "RDTSC .. RDTSC", sample_plain, false},
    {"cpuid", "CPUID RDTSC .. CPUID RDTSC", sample_cpuid, true},
    {"paoloni", "CPUID RDTSC .. RDTSCP CPUID", sample_paoloni, false},
    {"lfence", "LFENCE RDTSC LFENCE .. LFENCE RDTSC LFENCE", sample_lfence, false},
};
const size_t noise_recommended = 2;

bool noise_methods_check(struct error *error)
{
    const unsigned rdtscp = 1U << 27;
    unsigned eax, ebx, ecx, edx;
    if (__get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx) && (edx & rdtscp))
        return true;
    error_set(error, "this processor lacks RDTSCP, which Paoloni's method needs");
    return error_advise(error, "in a virtual machine, pass the host's CPU through (-cpu host)");
}

bool noise_has_hypervisor(void)
{
    const unsigned hypervisor = 1U << 31;
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & hypervisor);
}

#elif defined(__aarch64__)

#define SAMPLER(name, barrier)                                                                     \
    static void name(uint64_t *samples, size_t count)                                              \
    {                                                                                              \
        for (size_t i = 0; i < count; i++) {                                                       \
            uint64_t start, end;                                                                   \
            __asm__ volatile(barrier "mrs %0, cntvct_el0;" barrier barrier                         \
                                     "mrs %1, cntvct_el0;" barrier                                 \
                             : "=r"(start), "=r"(end)                                              \
                             :                                                                     \
                             : "memory");                                                          \
            samples[i] = elapsed(start, end);                                                      \
        }                                                                                          \
    }

SAMPLER(sample_plain, "")
SAMPLER(sample_isb, "isb;")

const struct noise_method noise_methods[] = {
    {"none", "MRS .. MRS", sample_plain, false},
    {"isb", "ISB MRS ISB .. ISB MRS ISB", sample_isb, false},
};
const size_t noise_recommended = 1;

bool noise_methods_check(struct error *error)
{
    (void)error;
    return true;
}

bool noise_has_hypervisor(void)
{
    return false;
}

#endif

const size_t noise_method_count = G_N_ELEMENTS(noise_methods);
G_STATIC_ASSERT(G_N_ELEMENTS(noise_methods) <= NOISE_METHODS_MAX);
