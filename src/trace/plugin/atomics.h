/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Once a program has threads or shared memory, QEMU cannot do an x86 guest's misaligned locked
 * access within a block. It breaks the block off, and runs the instruction as a block by itself. */
#ifndef TAKT_TRACE_PLUGIN_ATOMICS_H
#define TAKT_TRACE_PLUGIN_ATOMICS_H

#include "trace/format/code.h"
#include "trace/plugin/qemu_api.h"

/* Has such a block cut the one before it short. Comes before the block's other hooks. */
void atomics_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block);

#endif
