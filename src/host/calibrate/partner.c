#include "host/calibrate/partner.h"

#include "host/measure/cores.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

enum {
    READINGS = 5,
    MAX_TRIES = 40,
    PASSES = 400,
    MICROSECONDS_BETWEEN_TRIES = 4000,
};

/* Of memory's latency. */
static const double FARTHEST_SHARE = 0.8;

double partner_nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

pthread_t partner_start_on(struct lab *lab, int cpu, void *(*run)(void *context), void *context)
{
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(cpu, &core);
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0 ||
        pthread_attr_setaffinity_np(&attributes, sizeof core, &core) != 0 ||
        pthread_create(&thread, &attributes, run, context) != 0)
        lab_give_up(lab);
    pthread_attr_destroy(&attributes);
    return thread;
}

static _Alignas(128) atomic_uint ball;

/* One thread passes the even numbers on, and the other the odd ones. */
static void pass_ball(unsigned from, unsigned end)
{
    for (unsigned number = from; number < end; number += 2) {
        while (atomic_load_explicit(&ball, memory_order_acquire) != number)
            continue;
        atomic_store_explicit(&ball, number + 1, memory_order_release);
    }
}

/* Its first passes wait for the partner to come. */
static double nanoseconds_per_pass(unsigned from)
{
    pass_ball(from, from + PASSES);
    double start = partner_nanoseconds(CLOCK_MONOTONIC);
    pass_ball(from + PASSES, from + 2 * PASSES);
    return (partner_nanoseconds(CLOCK_MONOTONIC) - start) / PASSES;
}

static bool are_neighbours(const struct cpu_parameters *cpu, unsigned from)
{
    double cycles = nanoseconds_per_pass(from) * cpu->clock_ghz;
    return cycles > cpu->l3_latency && cycles < FARTHEST_SHARE * cpu->memory_latency;
}

static void *accompany(void *context)
{
    const struct duet *duet = context;
    pass_ball(1, 2 * PASSES);
    duet->serve(duet->context);
    pass_ball(2 * PASSES + 1, 4 * PASSES);
    return NULL;
}

double partner_median(struct lab *lab, struct duet duet)
{
    int cpu = cores_neighbour(SYSFS_DEVICES, &lab->watch.pin.cores, lab->watch.pin.cpu);
    double readings[READINGS];
    size_t count = 0;
    for (unsigned try = 0; cpu >= 0 && count < READINGS && try < MAX_TRIES; try++) {
        lab->notes->progress.beats++;
        memset(duet.context, 0, duet.context_bytes);
        atomic_store(&ball, 0);
        pthread_t partner = partner_start_on(lab, cpu, accompany, &duet);
        bool was_near = are_neighbours(lab->known, 0);
        readings[count] = duet.read(duet.context);
        bool is_near = are_neighbours(lab->known, 2 * PASSES);
        pthread_join(partner, NULL);
        if (was_near && is_near)
            count++;
        else
            g_usleep(MICROSECONDS_BETWEEN_TRIES); /* a core that has slept may wake elsewhere */
    }
    if (count < READINGS)
        lab_give_up(lab);
    return median_of(readings, count);
}
