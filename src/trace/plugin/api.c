/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/api.h"

#include "trace/format/api_argument.h"

#include <stdlib.h>
#include <string.h>

int qemu_plugin_version = 1;
int api_version;

static struct api_hooks plugin_hooks;

/* QEMU checks the claim before it hands over the arguments, and no symbol tells 11.0 from 11.1.
 * But glibc gives a constructor QEMU's own command line. */
__attribute__((constructor)) static void claim_version(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i++) {
        if (strcmp(argv[i], "-plugin") != 0)
            continue;
        const char *last = strrchr(argv[i + 1], ',');
        if (last && strncmp(last + 1, API_ARGUMENT, strlen(API_ARGUMENT)) == 0)
            qemu_plugin_version = (int)strtol(last + 1 + strlen(API_ARGUMENT), NULL, 10);
        return;
    }
}

static void on_translation_7(struct qemu_plugin_tb *block, void *data)
{
    (void)data;
    plugin_hooks.translate(block);
}

static void on_syscall_7(unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                         uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7, uint64_t a8,
                         void *data)
{
    (void)cpu, (void)data;
    plugin_hooks.enter_syscall(number, (uint64_t[]){a1, a2, a3, a4, a5, a6, a7, a8});
}

static void on_syscall_return_7(unsigned cpu, int64_t number, int64_t result, void *data)
{
    (void)cpu, (void)data;
    plugin_hooks.leave_syscall(number, result);
}

static void on_translation_1(uint64_t plugin, struct qemu_plugin_tb *block)
{
    (void)plugin;
    on_translation_7(block, NULL);
}

static void on_syscall_1(uint64_t plugin, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2,
                         uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7,
                         uint64_t a8)
{
    (void)plugin;
    on_syscall_7(cpu, number, a1, a2, a3, a4, a5, a6, a7, a8, NULL);
}

static void on_syscall_return_1(uint64_t plugin, unsigned cpu, int64_t number, int64_t result)
{
    (void)plugin;
    on_syscall_return_7(cpu, number, result, NULL);
}

/* The hook of the version in use. */
#define HOOK(name) (api_version >= 7 ? (qemu_any_hook *)name##_7 : (qemu_any_hook *)name##_1)

void api_connect(uint64_t plugin, const struct qemu_info *info, struct api_hooks hooks)
{
    api_version = info->current_version;
    plugin_hooks = hooks;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, HOOK(on_translation), NULL);
    qemu_plugin_register_vcpu_syscall_cb(plugin, HOOK(on_syscall), NULL);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, HOOK(on_syscall_return), NULL);
    qemu_plugin_register_atexit_cb(plugin, hooks.exit, NULL);
}

void api_copy_instruction(const struct qemu_plugin_insn *instruction, uint8_t *bytes, size_t size)
{
    const void *in_qemu = qemu_plugin_insn_data(instruction, bytes, size);
    if (api_version < 3)
        memcpy(bytes, in_qemu, size);
}
