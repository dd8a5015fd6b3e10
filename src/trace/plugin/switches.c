/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/switches.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/format/stack_switch.h"
#include "trace/plugin/threads.h"

static void on_switch(unsigned cpu, void *data)
{
    (void)cpu, (void)data;
    if (!stream.limit || !host.control || !atomic_load(&host.control->has_threads))
        return;
    stream_put_note(trace_ticket_word(atomic_fetch_add(&host.control->tickets, 1)));
}

bool switches_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block)
{
    const uint8_t *bytes = block->data + block->count;
    for (unsigned i = 0; i < block->count; bytes += block->data[i++]) {
        if (switches_stack(host.settings.elf_machine, host.settings.is_big_endian, bytes,
                           block->data[i])) {
            if (!threads_take_turns())
                qemu_plugin_register_vcpu_tb_exec_cb(translated, on_switch, QEMU_PLUGIN_CB_NO_REGS,
                                                     NULL);
            return true;
        }
    }
    return false;
}
