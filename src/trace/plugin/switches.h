/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A coroutine may be suspended in one thread and resumed in another, and the host must see the two
 * in that order. So unless threads take turns, each switch of stacks puts a ticket in its trace. */
#ifndef TAKT_TRACE_PLUGIN_SWITCHES_H
#define TAKT_TRACE_PLUGIN_SWITCHES_H

#include "trace/format/code.h"
#include "trace/plugin/qemu_api.h"

/* Hooks a block that may switch stacks, and returns whether it may. Comes before its other hooks.
 */
bool switches_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block);

#endif
