/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has a thread give up its turn where it waits in a loop. */
#ifndef TAKT_TRACE_PLUGIN_SPINS_H
#define TAKT_TRACE_PLUGIN_SPINS_H

#include "trace/format/code.h"
#include "trace/plugin/qemu_api.h"

/* Comes before the block's other hooks. */
void spins_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block);

#endif
