/* SPDX-License-Identifier: MIT */
/* What an x86-64 program learns of its processor under the native tracer. */
#ifndef TAKT_TRACE_FORMAT_CPUID_TABLE_H
#define TAKT_TRACE_FORMAT_CPUID_TABLE_H

#include <stdint.h>

#define CPUID_ANY_SUBLEAF UINT32_MAX
#define CPUID_HYPERVISOR_LEAVES UINT32_C(0x40000000)
#define CPUID_EXTENDED_LEAVES UINT32_C(0x80000000)

enum {
    CPUID_MAX_ROWS = 40,
    CPUID_TOPOLOGY = 0xb,
    CPUID_XSAVE = 0xd,
};

struct cpuid_answer {
    uint32_t eax, ebx, ecx, edx;
};

struct cpuid_table {
    uint32_t count;
    uint32_t xcr0, xsave_bytes; /* of x87 and SSE alone, if XSAVE is not shown */
    struct cpuid_row {
        uint32_t leaf, subleaf;
        struct cpuid_answer answer;
    } rows[CPUID_MAX_ROWS];
};

static inline struct cpuid_answer cpuid_find(const struct cpuid_table *table, uint32_t leaf,
                                             uint32_t subleaf)
{
    for (const struct cpuid_row *row = table->rows; row < table->rows + table->count; row++)
        if (row->leaf == leaf && (row->subleaf == subleaf || row->subleaf == CPUID_ANY_SUBLEAF))
            return row->answer;
    return (struct cpuid_answer){.ecx = leaf == CPUID_TOPOLOGY ? subleaf & 0xff : 0};
}

/* A leaf past the end of its range stands for the last basic leaf, as on Intel's and in QEMU. */
static inline struct cpuid_answer cpuid_look_up(const struct cpuid_table *table, uint32_t leaf,
                                                uint32_t subleaf)
{
    uint32_t range = leaf & (CPUID_HYPERVISOR_LEAVES | CPUID_EXTENDED_LEAVES);
    if (leaf > cpuid_find(table, range, 0).eax)
        leaf = cpuid_find(table, 0, 0).eax;
    return cpuid_find(table, leaf, subleaf);
}

#endif
