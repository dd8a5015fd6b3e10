/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What takt uses of QEMU's plugin API, for which Debian 12 ships no header. Where versions differ,
 * only trace/plugin/api.c calls it. Functions are declared with the most arguments that any version
 * takes: an earlier one ignores the registers that hold the rest. */
#ifndef TAKT_TRACE_PLUGIN_QEMU_API_H
#define TAKT_TRACE_PLUGIN_QEMU_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
#define OPTIONAL __attribute__((weak, visibility("default"))) /* NULL in a QEMU that lacks it */

struct qemu_plugin_tb;
struct qemu_plugin_insn;

/* The start of qemu_info_t. */
struct qemu_info {
    const char *target;
    int oldest_version, current_version;
};

enum {
    QEMU_PLUGIN_CB_NO_REGS = 0,
    QEMU_PLUGIN_CB_R_REGS = 1,
    QEMU_PLUGIN_MEM_RW = 3
};

typedef void qemu_any_hook(void); /* its arguments depend on the version */
typedef void qemu_block_hook(unsigned cpu, void *data);
typedef void qemu_access_hook(unsigned cpu, uint32_t info, uint64_t address, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, qemu_any_hook *hook, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, qemu_any_hook *hook, void *data);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t plugin, qemu_any_hook *hook, void *data);
void qemu_plugin_register_atexit_cb(uint64_t plugin, qemu_any_hook *hook, void *data);
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block, qemu_block_hook *hook,
                                          int flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *instruction,
                                            qemu_block_hook *hook, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *instruction, qemu_access_hook *hook,
                                      int flags, int directions, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
/* Returns the bytes; from version 3 it copies them instead. */
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *instruction, void *bytes,
                                  size_t size);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_plugin_insn *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t info);
bool qemu_plugin_mem_is_store(uint32_t info);

/* What QEMU looks for in a plugin. */
extern EXPORTED int qemu_plugin_version;
EXPORTED int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc,
                                 char **argv);

#endif
