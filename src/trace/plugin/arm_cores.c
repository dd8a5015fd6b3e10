/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each core is a subclass of `max` with other ID registers. QEMU derives all else from those: what
 * it will run, AT_HWCAP, and the size of `dc zva`. The structures are 7.2's. */
#include "trace/plugin/arm_cores.h"

#include "trace/plugin/qemu_api.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_TYPE "max-arm-cpu"

/* TypeInfo, of include/qom/object.h. */
struct type_info {
    const char *name, *parent;
    size_t instance_size, instance_align;
    void (*instance_init)(void *object);
    void *unused[8];
};

OPTIONAL void *type_register_static(const struct type_info *info);
OPTIONAL size_t object_type_get_instance_size(const char *type);

/* A stretch of ArchCPU, of target/arm/cpu.h. */
struct identity {
    uint64_t isar0, isar1, pfr0, pfr1, mmfr[3], dfr[2], zfr0, smfr0, pmcr;
    uint64_t midr, revidr_and_fpsid, ctr;
    uint64_t unused[26];
    uint32_t dcz_blocksize; /* as a logarithm, in words */
};

/* Where the stretch lies depends on how QEMU was configured; what `max` puts there does not. */
static struct identity *find_identity(char *cpu)
{
    size_t size = object_type_get_instance_size(MAX_TYPE);
    for (size_t at = 0; at + sizeof(struct identity) <= size; at += sizeof(uint64_t)) {
        struct identity *identity = (struct identity *)(cpu + at);
        if (identity->midr == 0x000f0510 && identity->ctr == 0x80038003 &&
            identity->dcz_blocksize == 7)
            return identity;
    }
    (void)fputs("this QEMU's Arm cores are not laid out as those of 7.2\n", stderr);
    _Exit(EXIT_FAILURE);
}

/* The values are those that a program reads from the same cores under QEMU 10.2, but for pointer
 * authentication, which QEMU fills in from its switches, and the V1's BF16, which 10.2 omits. */
static void become(void *cpu, const struct identity *core)
{
    struct identity *identity = find_identity(cpu);
    identity->isar0 = core->isar0;
    identity->isar1 = core->isar1;
    identity->pfr1 = core->pfr1;
    identity->zfr0 = core->zfr0;
    identity->smfr0 = 0;
    identity->midr = core->midr;
    identity->ctr = core->ctr;
    identity->dcz_blocksize = 4;
}

static void become_v1(void *cpu)
{
    become(cpu, &(struct identity){.isar0 = 0x1011111110212120,
                                   .isar1 = 0x0011100000211002,
                                   .pfr1 = 0x20,
                                   .zfr0 = 0x0000100000100000,
                                   .midr = 0x411fd402,
                                   .ctr = 0x9444c004});
}

static void become_n2(void *cpu)
{
    become(cpu, &(struct identity){.isar0 = 0x1021111110212120,
                                   .isar1 = 0x0011101100211002,
                                   .pfr1 = 0x221,
                                   .zfr0 = 0x0000110100110021,
                                   .midr = 0x410fd493,
                                   .ctr = 0x49444c004});
}

void arm_cores_add(void)
{
    static const struct type_info cores[] = {
        {.name = "neoverse-v1-arm-cpu", .parent = MAX_TYPE, .instance_init = become_v1},
        {.name = "neoverse-n2-arm-cpu", .parent = MAX_TYPE, .instance_init = become_n2},
    };
    for (size_t i = 0; type_register_static && i < sizeof cores / sizeof *cores; i++)
        type_register_static(&cores[i]);
}
