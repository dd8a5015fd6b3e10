/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts instructions' results in the trace. Every block must be a single instruction. */
#ifndef TAKT_TRACE_PLUGIN_RESULTS_H
#define TAKT_TRACE_PLUGIN_RESULTS_H

#include "trace/format/code.h"
#include "trace/format/result.h"

/* Only while translating. QEMU has the block at `host_address`. The first gives what to pass to
 * results_enter_block. */
uint64_t results_prepare(const struct code_block_record *block, uint64_t number,
                         uintptr_t host_address);
bool results_are_stored(uint64_t prepared);

/* Sends the last instruction's result, if that is in registers, and then the block word. */
void results_enter_block(uint64_t prepared);

/* The current instruction has just stored to this address. */
void results_note_store(uint64_t address);

#endif
