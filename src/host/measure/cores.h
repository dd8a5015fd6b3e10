/* What Linux says of this machine's cores, and which of them takt times code on. */
#ifndef TAKT_HOST_MEASURE_CORES_H
#define TAKT_HOST_MEASURE_CORES_H

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#define SYSFS_DEVICES "/sys/devices"

/* Zeros where the kernel does not say. */
struct core_caches {
    struct core_cache {
        double kib, ways;
    } l1d, l1i, l2, l3;
};

/* `devices` is SYSFS_DEVICES, or a tree like it. */
struct core_caches core_caches(const char *devices, int cpu);

struct core_kind {
    bool is_efficiency; /* of one of Intel's hybrid processors */
    uint64_t midr;      /* Arm's Main ID Register; 0 elsewhere */
    struct core_caches caches;
};

/* Keeps the CPUs that are of the best kind among `cpus`: performance cores before efficiency
 * cores, and then those with the most cache. `cpus` must hold one. */
struct core_kind cores_keep_best(const char *devices, cpu_set_t *cpus);

/* One of `cpus` that shares the last-level cache with `cpu`, but not its core; -1 if none does. */
int cores_neighbour(const char *devices, const cpu_set_t *cpus, int cpu);

#endif
