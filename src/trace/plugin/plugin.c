/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The hooks that QEMU calls. */
#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/agent/inputs.h"
#include "trace/agent/process.h"
#include "trace/agent/stream.h"
#include "trace/agent/watch.h"
#include "trace/plugin/api.h"
#include "trace/plugin/arm_guest.h"
#include "trace/plugin/atomics.h"
#include "trace/plugin/bulk.h"
#include "trace/plugin/exec_signals.h"
#include "trace/plugin/faults.h"
#include "trace/plugin/forked_cpus.h"
#include "trace/plugin/hermetic_answers.h"
#include "trace/plugin/notices.h"
#include "trace/plugin/out_of_memory.h"
#include "trace/plugin/prefetches.h"
#include "trace/plugin/results.h"
#include "trace/plugin/shortfalls.h"
#include "trace/plugin/spins.h"
#include "trace/plugin/stack.h"
#include "trace/plugin/switches.h"
#include "trace/plugin/threads.h"

#include <stdlib.h>
#include <string.h>

/* Asking QEMU what an access is would cost more than tracing it. An entry holds an `info`, which is
 * never 0, under the store and size bits of its access word. */
enum {
    KNOWN_ACCESSES = 512
};
static _Atomic uint64_t known_accesses[KNOWN_ACCESSES];

static _Atomic uint64_t *known_access(uint32_t info)
{
    /* Distinct for each operation (bits 4 to 11) and direction (bits 16 and 17). */
    return &known_accesses[(info >> 4 ^ info >> 9) % KNOWN_ACCESSES];
}

__attribute__((noinline, cold)) static void on_rare_access(uint32_t info, uint64_t word)
{
    if (trace_payload(word) == inputs_random_slot)
        inputs_note_random_slot();
    uint64_t bits = trace_access_word(trace_site(0, qemu_plugin_mem_is_store(info)),
                                      qemu_plugin_mem_size_shift(info), 0);
    /* Among threads, older QEMUs report an atomic as one access, in both directions. */
    if ((info >> 16 & QEMU_PLUGIN_MEM_RW) == QEMU_PLUGIN_MEM_RW)
        stream_put(word | trace_access_word(0, qemu_plugin_mem_size_shift(info), 0));
    else
        atomic_store_explicit(known_access(info), bits | info, memory_order_relaxed);
    stream_put(word | bits);
}

static void on_access(unsigned cpu, uint32_t info, uint64_t address, void *site_bits)
{
    (void)cpu;
    uint64_t word = (uintptr_t)site_bits | trace_payload(address);
    uint64_t bits = atomic_load_explicit(known_access(info), memory_order_relaxed) ^ info;
    if ((uint32_t)bits == 0 && address != inputs_random_slot)
        stream_put(word | bits);
    else
        on_rare_access(info, word);
}

static void on_untraced_access(unsigned cpu, uint32_t info, uint64_t address, void *site_bits)
{
    (void)cpu, (void)info, (void)site_bits;
    if (address == inputs_random_slot)
        inputs_note_random_slot();
}

/* The hook's data holds the number of the block's instructions, above its own. */
static void on_block(unsigned cpu, void *data)
{
    (void)cpu;
    threads_count((uintptr_t)data >> TRACE_ADDRESS_BITS);
    stream_put(trace_block_word((uintptr_t)data));
}

static void on_step(unsigned cpu, void *prepared)
{
    (void)cpu;
    threads_count(1);
    results_enter_block((uintptr_t)prepared);
}

static void on_access_to_result(unsigned cpu, uint32_t info, uint64_t address, void *site_bits)
{
    if (host.settings.wants_accesses)
        on_access(cpu, info, address, site_bits);
    else
        on_untraced_access(cpu, info, address, site_bits);
    if (qemu_plugin_mem_is_store(info))
        results_note_store(address);
}

static void *as_hook_data(uint64_t word)
{
    return (void *)(uintptr_t)word;
}

/* An instruction that could not be fetched has no bytes, and one that is too long faults. Either
 * ends its block. */
static void copy_instructions(const struct qemu_plugin_tb *translated,
                              struct code_block_record *block)
{
    size_t offered = qemu_plugin_tb_n_insns(translated);
    block->count = 0;
    while (block->count < offered && block->count < TRACE_MAX_INSTRUCTIONS) {
        size_t size = qemu_plugin_insn_size(qemu_plugin_tb_get_insn(translated, block->count));
        if (size == 0)
            break;
        block->data[block->count++] =
            size < TRACE_MAX_INSTRUCTION_BYTES ? size : TRACE_MAX_INSTRUCTION_BYTES;
    }
    uint8_t *end = block->data + block->count;
    for (size_t i = 0; i < block->count; i++) {
        api_copy_instruction(qemu_plugin_tb_get_insn(translated, i), end, block->data[i]);
        end += block->data[i];
    }
    block->header.kind = CODE_BLOCK;
    block->header.bytes = offsetof(struct code_block_record, data) + (end - block->data);
}

static void hook_accesses(struct qemu_plugin_tb *translated, unsigned count, qemu_access_hook *hook)
{
    for (unsigned i = 0; i < count; i++)
        qemu_plugin_register_vcpu_mem_cb(
            qemu_plugin_tb_get_insn(translated, i), hook, QEMU_PLUGIN_CB_NO_REGS,
            QEMU_PLUGIN_MEM_RW, as_hook_data(trace_access_word(trace_site(i, false), 0, 0)));
}

static void hook_step(struct qemu_plugin_tb *translated, uint64_t prepared)
{
    qemu_plugin_register_vcpu_tb_exec_cb(translated, on_step, QEMU_PLUGIN_CB_R_REGS,
                                         as_hook_data(prepared));
    if (results_are_stored(prepared))
        hook_accesses(translated, 1, on_access_to_result);
    else if (host.settings.wants_accesses)
        hook_accesses(translated, 1, on_access);
    else if (inputs_needs_accesses())
        hook_accesses(translated, 1, on_untraced_access);
}

static void on_translation(struct qemu_plugin_tb *translated)
{
    static union code_record record;

    if (!host.control)
        return;

    struct code_block_record *block = &record.block;
    copy_instructions(translated, block);
    if (block->count == 0)
        return;
    block->address = qemu_plugin_tb_vaddr(translated);
    uintptr_t host_address =
        (uintptr_t)qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(translated, 0));
    watch_locate_guest(host_address - block->address);
    uint64_t number = process_announce_block(&record, host_address);
    uintptr_t guest_base = host_address - block->address;
    if (number == 0)
        arm_guest_watch_start(translated, guest_base);
    if (host.settings.wants_accesses) {
        bulk_watch_block(translated, block, guest_base);
        prefetches_watch_block(translated, block);
    }
    atomics_watch_block(translated, block);
    spins_watch_block(translated, block);
    bool switches = switches_watch_block(translated, block);
    inputs_watch_block(block);
    if (host.settings.has_origin)
        answers_watch_block(translated, block);

    if (host.settings.wants_results) {
        hook_step(translated, results_prepare(block, number, host_address));
        return;
    }
    qemu_plugin_register_vcpu_tb_exec_cb(
        translated, on_block, QEMU_PLUGIN_CB_NO_REGS,
        as_hook_data((uint64_t)block->count << TRACE_ADDRESS_BITS | number));
    /* A switch's accesses tell which stack it goes to. */
    if (host.settings.wants_accesses || switches)
        hook_accesses(translated, block->count, on_access);
    else if (inputs_needs_accesses())
        hook_accesses(translated, block->count, on_untraced_access);
}

static void on_syscall(int64_t number, const uint64_t *arguments)
{
    threads_enter_syscall();
    shortfalls_enter_syscall(number, arguments);
    watch_enter_syscall(number, arguments);
    process_enter_syscall(number, arguments);
    watch_pass_syscall();
}

static void on_syscall_return(int64_t number, int64_t result)
{
    shortfalls_leave_syscall(number, result);
    watch_leave_syscall(result);
    process_leave_syscall(number, result);
    threads_leave_syscall();
}

static uintptr_t on_start(uintptr_t guest_base)
{
    faults_watch();
    out_of_memory_watch();
    inputs_start(stack_start(guest_base));
    return stack_top();
}

int qemu_plugin_install(uint64_t plugin, const struct qemu_info *info, int argc, char **argv)
{
    size_t prefix = strlen(CONTROL_ARGUMENT);
    arm_guest_prepare(argc, argv);
    if (argc < 1 || strncmp(argv[0], CONTROL_ARGUMENT, prefix) != 0)
        return 0; /* the host wants only the guest's CPU, and no trace */
    if (!process_prepare((int)strtol(argv[0] + prefix, NULL, 10),
                         (struct process_hooks){on_start, exec_unless_signalled}) ||
        !notices_prepare())
        return 1;
    exec_restore_mask();
    bulk_prepare(info->target);
    prefetches_prepare(info->target);
    shortfalls_prepare(info->target);
    syscalls_prepare(info->target);
    inputs_prepare(info->target);
    if (!threads_prepare() || !forked_cpus_prepare() || !answers_show_cores() || !stack_prepare() ||
        (host.settings.has_origin &&
         !(hermetic_prepare(info->target, argc, argv) && answers_prepare())))
        return 1;
    if (!watch_prepare(info->target, argc, argv))
        return 1;
    api_connect(plugin, info,
                (struct api_hooks){on_translation, on_syscall, on_syscall_return, process_exit});
    return 0;
}
