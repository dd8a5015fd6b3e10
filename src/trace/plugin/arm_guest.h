/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes QEMU's AArch64 core the one that takt asked for, by trace/format/core_arguments.h. */
#ifndef TAKT_TRACE_PLUGIN_ARM_GUEST_H
#define TAKT_TRACE_PLUGIN_ARM_GUEST_H

#include "trace/plugin/qemu_api.h"

#define ARM_GUEST_STUB "aarch64_cpu_gdb_read_register"

/* The size of the block that `dc zva` clears. */
extern uint64_t arm_guest_zero_bytes;

void arm_guest_prepare(int argc, char **argv);

/* For the program's first block, before which it hides extensions from the auxiliary vector. */
void arm_guest_watch_start(struct qemu_plugin_tb *translated, uintptr_t guest_base);

#endif
