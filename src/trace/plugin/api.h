/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hides the differences between the versions of QEMU's plugin API, so that one plugin fits all.
 *
 *   1  up to QEMU 8.2
 *   2  9.0          registers can be read
 *   3  9.1          an instruction's bytes are copied out
 *   4  9.2, 10.0
 *   5  10.1, 10.2   registers can be read only by hooks that ask for them
 *   6  11.0         reading a register returns a bool, not a size
 *   7  11.1         hooks lose the plugin's id, and gain user data */
#ifndef TAKT_TRACE_PLUGIN_API_H
#define TAKT_TRACE_PLUGIN_API_H

#include "trace/plugin/qemu_api.h"

/* That of the QEMU that loaded the plugin. Set by api_connect. */
extern int api_version;

struct api_hooks {
    void (*translate)(struct qemu_plugin_tb *block);
    void (*enter_syscall)(int64_t number, const uint64_t *arguments); /* there are eight */
    void (*leave_syscall)(int64_t number, int64_t result);
    void (*exit)(void);
};

void api_connect(uint64_t plugin, const struct qemu_info *info, struct api_hooks hooks);

/* Copies an instruction's first `size` bytes. */
void api_copy_instruction(const struct qemu_plugin_insn *instruction, uint8_t *bytes, size_t size);

#endif
