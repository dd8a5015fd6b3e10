/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/atomics.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/plugin/x86_prefixes.h"

#include <elf.h>

/* If the block is alone for another reason, the one before lacks this address, and stays whole. */
static void on_lone_atomic(unsigned cpu, void *address)
{
    (void)cpu;
    if (stream.limit)
        stream_put_note(trace_fault_word((uintptr_t)address));
}

static bool is_locked(const uint8_t *bytes, unsigned size)
{
    const uint8_t xchg = 0x87;
    struct x86_prefixes prefixes = x86_read_prefixes(bytes, size);
    const uint8_t *opcode = bytes + prefixes.size;
    return prefixes.is_locked || (prefixes.size + 1 < size && *opcode == xchg && opcode[1] < 0xc0);
}

void atomics_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block)
{
    if (host.settings.elf_machine == EM_X86_64 && block->count == 1 &&
        is_locked(block->data + 1, block->data[0]))
        qemu_plugin_register_vcpu_tb_exec_cb(translated, on_lone_atomic, QEMU_PLUGIN_CB_NO_REGS,
                                             /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
                                             (void *)(uintptr_t)block->address);
}
