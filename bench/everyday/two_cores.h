/* A change that includes this file runs on two cores, and its elapsed time is scored too. */
#ifndef TAKT_BENCH_EVERYDAY_TWO_CORES_H
#define TAKT_BENCH_EVERYDAY_TWO_CORES_H

#include "change.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    LINE_PAIR = 128 /* some prefetchers fetch lines in pairs */
};

/* Linux may leave a new thread waiting on its parent's core for milliseconds, so each is pinned. */
static inline cpu_set_t core_of(int thread)
{
    static cpu_set_t allowed;
    if (CPU_COUNT(&allowed) == 0)
        CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    cpu_set_t one;
    CPU_ZERO(&one);
    for (int cpu = 0, skipped = thread % CPU_COUNT(&allowed); CPU_COUNT(&one) == 0; cpu++)
        if (CPU_ISSET(cpu, &allowed) && skipped-- == 0)
            CPU_SET(cpu, &one);
    return one;
}

static inline void take_core(int thread)
{
    cpu_set_t core = core_of(thread);
    CHECK(sched_setaffinity(0, sizeof core, &core) == 0);
}

#ifdef _OPENMP
#include <omp.h>

static inline void pin_team(int threads)
{
    core_of(0);
#pragma omp parallel num_threads(threads)
    take_core(omp_get_thread_num());
}
#else
void pin_team(int threads); /* a build without OpenMP fails to link */
#endif

struct half {
    void (*work)(int thread);
};

static inline void *run_second_half(void *half)
{
    ((struct half *)half)->work(1);
    return NULL;
}

/* The caller is thread 0. */
static inline void on_both_threads(void (*work)(int thread))
{
    pthread_t other;
    struct half half = {work};
    pthread_attr_t attributes;
    cpu_set_t core = core_of(1);
    take_core(0);
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setaffinity_np(&attributes, sizeof core, &core) == 0);
    CHECK(pthread_create(&other, &attributes, run_second_half, &half) == 0);
    pthread_attr_destroy(&attributes);
    work(0);
    CHECK(pthread_join(other, NULL) == 0);
}

/* Stands for work that touches no memory: a chain of about 5 cycles a round. */
static inline uint64_t scramble(uint64_t value, int rounds)
{
    for (int i = 0; i < rounds; i++)
        value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9U;
    return value;
}

#endif
