#include "host/calibrate/machine.h"

#include "machine/llvm/host.h"

#include <errno.h>
#include <glib.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

static bool find_cores(cpu_set_t *cores, struct core_kind *kind, struct error *error)
{
    if (sched_getaffinity(0, sizeof *cores, cores) != 0)
        return error_set(error, "cannot tell which CPUs takt may use: %s", g_strerror(errno));
    *kind = cores_keep_best(SYSFS_DEVICES, cores);
    return true;
}

/* LLVM names a hybrid processor after its largest cores, whichever of them takt may use. */
const char *machine_core_name(const struct core_kind *kind)
{
    if (kind->is_efficiency)
        return "gracemont";
    return kind->midr ? llvm_arm_cpu(kind->midr) : llvm_host_cpu();
}

const char *machine_cpu_name(void)
{
    cpu_set_t cores;
    struct core_kind kind = {0};
    struct error ignored; /* pinning reports it */
    return find_cores(&cores, &kind, &ignored) ? machine_core_name(&kind) : NULL;
}

#ifdef __x86_64__

static void read_name(struct machine *host)
{
    unsigned words[13] = {0};
    for (unsigned leaf = 0x80000002, *at = words; leaf <= 0x80000004; leaf++, at += 4)
        __get_cpuid(leaf, at, at + 1, at + 2, at + 3);
    g_strlcpy(host->name, g_strstrip((char *)words), sizeof host->name);
    for (char *at = host->name; *at; at++)
        *at = g_ascii_isprint(*at) ? *at : '?';
}

bool machine_identify(struct machine *host, struct error *error)
{
    *host = (struct machine){0};
    struct core_kind kind = {0};
    if (!find_cores(&host->cores, &kind, error))
        return false;
    read_name(host);
    unsigned signature = 0, unused;
    __get_cpuid(1, &signature, &unused, &unused, &unused);

    /* For a processor that it does not know, LLVM may guess a name or an instruction set. */
    const char *name = machine_core_name(&kind);
    bool is_named = name && !g_str_has_prefix(name, "x86-64");
    host->is_known = is_named && !kind.is_efficiency;
    host->nearest = is_named ? name : __builtin_cpu_is("amd") ? "znver5" : "sapphirerapids";
    struct core_caches caches = kind.caches;
    g_snprintf(host->identity, sizeof host->identity, "%s %x %s %.0f %.0f %.0f", host->name,
               signature, host->nearest, caches.l1d.kib, caches.l2.kib, caches.l3.kib);
    return true;
}

#else

bool machine_identify(struct machine *host, struct error *error)
{
    (void)host;
    error_set(error, "takt can calibrate only x86-64 processors, so this one has no CPU 'native'");
    return error_advise(error, "name the nearest CPU in `takt cpus`, or a description file");
}

#endif
