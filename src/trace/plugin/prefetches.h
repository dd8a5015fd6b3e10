/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Traces the software prefetches of x86-64 and AArch64. QEMU runs them as no-ops, so their
 * addresses are worked out from registers. Each is a load of one byte. */
#ifndef TAKT_TRACE_PLUGIN_PREFETCHES_H
#define TAKT_TRACE_PLUGIN_PREFETCHES_H

#include "trace/format/code.h"
#include "trace/plugin/qemu_api.h"

/* `target` is QEMU's name for the architecture. */
void prefetches_prepare(const char *target);

void prefetches_watch_block(struct qemu_plugin_tb *translated,
                            const struct code_block_record *block);

#endif
