/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/arm_guest.h"

#include "trace/format/core_arguments.h"
#include "trace/plugin/arm_cores.h"
#include "trace/plugin/integers.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum {
    STACK_POINTER = 31
};

uint64_t arm_guest_zero_bytes;
static uint64_t hidden_hwcap, hidden_hwcap2;

static uint64_t number_of(const char *key, int argc, char **argv, uint64_t otherwise)
{
    for (int i = 0; i < argc; i++)
        if (strncmp(argv[i], key, strlen(key)) == 0)
            return strtoull(argv[i] + strlen(key), NULL, 0);
    return otherwise;
}

void arm_guest_prepare(int argc, char **argv)
{
    const uint64_t default_cpus_zero_bytes = 512;
    arm_guest_zero_bytes = number_of(CORE_ZERO_ARGUMENT, argc, argv, default_cpus_zero_bytes);
    hidden_hwcap = number_of(CORE_HWCAP_ARGUMENT, argc, argv, 0);
    hidden_hwcap2 = number_of(CORE_HWCAP2_ARGUMENT, argc, argv, 0);
    if (number_of(CORE_ADD_ARGUMENT, argc, argv, 0))
        arm_cores_add();
}

/* The stack holds argc, the arguments and the variables, each list ending in 0, then the vector. */
static void hide_extensions(unsigned cpu, void *guest_base)
{
    (void)cpu;
    static bool is_done; /* a program may come back to its entry */
    if (is_done)
        return;
    is_done = true;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the guest's memory is QEMU's own. */
    uint64_t *word = (uint64_t *)((uintptr_t)guest_base + integers_read(STACK_POINTER));
    for (word += 1 + *word + 1; *word; word++)
        continue;
    for (word++; word[0] != AT_NULL; word += 2)
        word[1] &= ~(word[0] == AT_HWCAP ? hidden_hwcap : word[0] == AT_HWCAP2 ? hidden_hwcap2 : 0);
}

void arm_guest_watch_start(struct qemu_plugin_tb *translated, uintptr_t guest_base)
{
    if ((hidden_hwcap || hidden_hwcap2) && integers_prepare(ARM_GUEST_STUB))
        qemu_plugin_register_vcpu_tb_exec_cb(translated, hide_extensions, QEMU_PLUGIN_CB_R_REGS,
                                             /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
                                             (void *)guest_base);
}
