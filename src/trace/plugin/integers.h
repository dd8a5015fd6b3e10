/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a 64-bit guest's integer registers by GDB's numbers: through the plugin API of QEMU 9 and
 * later, or through the debugger's stub, which 7.2 exports. */
#ifndef TAKT_TRACE_PLUGIN_INTEGERS_H
#define TAKT_TRACE_PLUGIN_INTEGERS_H

#include <stdbool.h>
#include <stdint.h>

/* Only while translating. `stub` names 7.2's function. False if this QEMU has neither way. */
bool integers_prepare(const char *stub);

/* After that. QEMU 7.2 has stored its registers only as a block starts, and before an instruction
 * for which it calls a helper. This has it store them before every instruction's hook. */
bool integers_store_before_hooks(void);

/* In a hook that asked for registers. */
uint64_t integers_read(unsigned number);

#endif
