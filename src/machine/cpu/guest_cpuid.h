/* Between an x86-64 processor's features and the leaves of CPUID. */
#ifndef TAKT_MACHINE_CPU_GUEST_CPUID_H
#define TAKT_MACHINE_CPU_GUEST_CPUID_H

#include "machine/cpu/guest_x86_features.h"
#include "trace/format/cpuid_table.h"

enum {
    XSAVE_COMPONENT_COUNT = 8 /* up to the last of AVX-512 */
};

struct x86_host {
    struct x86_cpu cpu; /* with only the features that its kernel has enabled */
    uint32_t xsave_offsets[XSAVE_COMPONENT_COUNT];
};

/* It has no features unless it is x86-64. */
struct x86_host x86_host_read(void);

/* The leaves of QEMU 7.2's qemu64, changed to be `cpu`. Of the host they show only where its xsave
 * puts the state of AVX-512. */
void guest_cpuid_fill(struct cpuid_table *table, const struct x86_cpu *cpu,
                      const struct x86_host *host);

#endif
