#include "host/measure/cores.h"

#include <glib.h>

/* An empty text if the kernel lacks the file. */
static char *read_fact(const char *devices, int cpu, const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/system/cpu/cpu%d/%s", devices, cpu, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static char *cache_fact(const char *devices, int cpu, unsigned index, const char *name)
{
    g_autofree char *path = g_strdup_printf("cache/index%u/%s", index, name);
    return read_fact(devices, cpu, path);
}

static uint64_t take_number(char *text)
{
    g_autofree char *owned = text;
    return g_ascii_strtoull(owned, NULL, 0);
}

struct core_caches core_caches(const char *devices, int cpu)
{
    struct core_caches caches = {0};
    uint64_t level;
    for (unsigned index = 0; (level = take_number(cache_fact(devices, cpu, index, "level")));
         index++) {
        g_autofree char *type = cache_fact(devices, cpu, index, "type");
        struct core_cache cache = {
            (double)take_number(cache_fact(devices, cpu, index, "size")),
            (double)take_number(cache_fact(devices, cpu, index, "ways_of_associativity"))};
        if (level == 1)
            *(g_str_has_prefix(type, "Instruction") ? &caches.l1i : &caches.l1d) = cache;
        else if (level <= 3)
            *(level == 2 ? &caches.l2 : &caches.l3) = cache;
    }
    return caches;
}

/* A list is as in "0-7,12". */
static bool is_listed(char *list, int cpu)
{
    for (char *next = list; g_ascii_isdigit(*next); next += *next == ',') {
        long first = strtol(next, &next, 10);
        long last = *next == '-' ? strtol(next + 1, &next, 10) : first;
        if (cpu >= first && cpu <= last)
            return true;
    }
    return false;
}

int cores_neighbour(const char *devices, const cpu_set_t *cpus, int cpu)
{
    g_autofree char *siblings = read_fact(devices, cpu, "topology/thread_siblings_list");
    unsigned last = 0;
    while (take_number(cache_fact(devices, cpu, last + 1, "level")))
        last++;
    g_autofree char *sharers = cache_fact(devices, cpu, last, "shared_cpu_list");
    for (int other = 0; other < CPU_SETSIZE; other++)
        if (other != cpu && CPU_ISSET(other, cpus) && !is_listed(siblings, other) &&
            (!*sharers || is_listed(sharers, other)))
            return other;
    return -1;
}

/* Intel's hybrid processors list their performance cores. The rest may be of more than one kind,
 * each with a list of its own. */
static bool is_efficiency_core(const char *devices, int cpu)
{
    g_autofree char *path = g_build_filename(devices, "cpu_core", "cpus", NULL);
    g_autofree char *list = NULL;
    return g_file_get_contents(path, &list, NULL, NULL) && !is_listed(list, cpu);
}

struct core {
    struct core_kind kind;
    uint64_t capacity; /* the scheduler's, which also follows the clock, so is no part of a kind */
};

static struct core read_core(const char *devices, int cpu)
{
    struct core_kind kind = {
        .is_efficiency = is_efficiency_core(devices, cpu),
        .midr = take_number(read_fact(devices, cpu, "regs/identification/midr_el1")),
        .caches = core_caches(devices, cpu),
    };
    return (struct core){kind, take_number(read_fact(devices, cpu, "cpu_capacity"))};
}

static bool is_better(const struct core *core, const struct core *other)
{
    if (core->kind.is_efficiency != other->kind.is_efficiency)
        return other->kind.is_efficiency;
    /* AMD's dense cores, and its dies without stacked cache, have less of the last level. */
    if (core->kind.midr == other->kind.midr &&
        core->kind.caches.l3.kib != other->kind.caches.l3.kib)
        return core->kind.caches.l3.kib > other->kind.caches.l3.kib;
    return core->capacity > other->capacity;
}

static bool are_alike(const struct core_kind *a, const struct core_kind *b)
{
    return a->is_efficiency == b->is_efficiency && a->midr == b->midr &&
           a->caches.l1d.kib == b->caches.l1d.kib && a->caches.l1i.kib == b->caches.l1i.kib &&
           a->caches.l2.kib == b->caches.l2.kib && a->caches.l3.kib == b->caches.l3.kib;
}

struct core_kind cores_keep_best(const char *devices, cpu_set_t *cpus)
{
    g_autofree struct core *cores = g_new0(struct core, CPU_SETSIZE);
    int best = -1;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        cores[cpu] = read_core(devices, cpu);
        if (best < 0 || is_better(&cores[cpu], &cores[best]))
            best = cpu;
    }
    g_assert(best >= 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (!are_alike(&cores[cpu].kind, &cores[best].kind))
            CPU_CLR(cpu, cpus);
    return cores[best].kind;
}
