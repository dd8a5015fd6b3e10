/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/spins.h"

#include "trace/agent/host.h"
#include "trace/agent/turns.h"
#include "trace/plugin/arm_guest.h"
#include "trace/plugin/integers.h"
#include "trace/plugin/polling.h"
#include "trace/plugin/threads.h"

#include <elf.h>
#include <endian.h>
#include <string.h>

enum {
    RETRY_SPINS = 16,      /* more than a loop has between its load-exclusive and its store */
    MAX_ATOMIC_LOOP = 32,  /* instructions */
    ATOMICS_TO_SKIP = 100, /* after a loop of them proves to be work */
    AARCH64_INTEGERS = 32,
};

static THREAD_LOCAL unsigned spins_to_ignore;

static void on_hint(unsigned cpu, void *data)
{
    (void)cpu, (void)data;
    if (spins_to_ignore)
        spins_to_ignore--;
    else
        threads_spin_after_block();
}

/* A loop's first iteration may be its last. The budget tells whether it has just gone round. */
static void on_poll(unsigned cpu, void *data)
{
    static THREAD_LOCAL struct {
        const void *data;
        int64_t budget; /* as it will be then */
    } next;
    if (threads_budget > next.budget && threads_budget - next.budget < POLLING_MAX_LENGTH)
        return; /* another block of the same loop */
    if (data == next.data && threads_budget == next.budget)
        on_hint(cpu, NULL);
    next.data = data;
    next.budget = threads_budget - (int64_t)((uintptr_t)data >> TRACE_ADDRESS_BITS);
}

/* GCC makes AArch64's atomics calls, so their loops span blocks. One that comes round soon, with
 * every register as it was, is a spin. */
static void on_atomic(unsigned cpu, void *address)
{
    static THREAD_LOCAL struct {
        const void *address;
        int64_t budget;
        uint64_t digest; /* of the registers, or 0 */
        unsigned skips;
    } last;
    bool loops =
        address == last.address && (uint64_t)(last.budget - threads_budget) <= MAX_ATOMIC_LOOP;
    uint64_t former = last.digest;
    last.address = address;
    last.budget = threads_budget;
    last.digest = 0;
    if (!loops || !turns_have_rival())
        return;
    if (last.skips) {
        last.skips--;
        return;
    }
    for (unsigned i = 0; i < AARCH64_INTEGERS; i++)
        last.digest = (last.digest ^ last.digest >> 32 ^ ~integers_read(i)) * 0x9e3779b97f4a7c15;
    if (former == last.digest)
        on_hint(cpu, NULL);
    else if (former)
        last.skips = ATOMICS_TO_SKIP;
}

/* A stop clears AArch64's exclusive monitor. If it has failed this store, the retry gets through.
 */
static void on_store_exclusive(unsigned cpu, void *data)
{
    (void)cpu, (void)data;
    static THREAD_LOCAL uint64_t stops;
    spins_to_ignore = stops == threads_stops ? 0 : RETRY_SPINS;
    stops = threads_stops;
}

static uint32_t bits_of(const uint8_t *bytes, unsigned size)
{
    uint32_t bits = 0;
    if (size <= sizeof bits)
        memcpy(&bits, bytes, size);
    return host.settings.is_big_endian ? be32toh(bits) : le32toh(bits);
}

static bool is_hint(uint32_t bits)
{
    switch (host.settings.elf_machine) {
    case EM_386:
    case EM_X86_64:
        return bits == 0x90f3; /* pause */
    case EM_AARCH64:
        return bits == 0xd503203f || bits == 0xd503205f || bits == 0xd5033fdf; /* yield, wfe, isb */
    case EM_ARM: /* yield and wfe, and the same in Thumb */
        return bits == 0xe320f001 || bits == 0xe320f002 || bits == 0xbf10 || bits == 0xbf20;
    case EM_RISCV:
        return bits == 0x0100000f; /* pause */
    case EM_PPC64:
        return bits == 0x7c210b78 || bits == 0x7f7bdb78; /* low priority, yield */
    case EM_MIPS:
        return bits == 0x00000140; /* pause */
    default:
        return false;
    }
}

/* stxr and stlxr, or their pairs; `casp` has the pairs' bits but for the highest. */
static bool is_store_exclusive(uint32_t bits)
{
    return host.settings.elf_machine == EM_AARCH64 &&
           ((bits & 0x3fe00000) == 0x08000000 || (bits & 0xbfe00000) == 0x88200000);
}

/* ldxr and ldaxr; cas; swp and the other atomics on memory. */
static bool is_atomic(uint32_t bits)
{
    return host.settings.elf_machine == EM_AARCH64 &&
           ((bits & 0x3fe00000) == 0x08400000 || (bits & 0x3fa07c00) == 0x08a07c00 ||
            (bits & 0x3f204c00) == 0x38200000);
}

static void hook(struct qemu_plugin_tb *translated, qemu_block_hook *function, uintptr_t data)
{
    int flags = function == on_atomic ? QEMU_PLUGIN_CB_R_REGS : QEMU_PLUGIN_CB_NO_REGS;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a hook's data is a pointer. */
    qemu_plugin_register_vcpu_tb_exec_cb(translated, function, flags, (void *)data);
}

void spins_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block)
{
    const uint8_t *code = qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(translated, 0));
    bool hints = false, has_atomic = false, stores_exclusive = false;
    const uint8_t *bytes = block->data + block->count;
    for (unsigned i = 0; i < block->count; bytes += block->data[i++]) {
        uint32_t bits = bits_of(bytes, block->data[i]);
        hints |= is_hint(bits);
        has_atomic |= is_atomic(bits);
        stores_exclusive |= is_store_exclusive(bits);
    }
    uint64_t loop = code ? polling_loop_length(host.settings.elf_machine, code) : 0;
    if (stores_exclusive)
        hook(translated, on_store_exclusive, 0);
    if (hints)
        hook(translated, on_hint, 0);
    else if (loop)
        hook(translated, on_poll, loop << TRACE_ADDRESS_BITS | trace_payload(block->address));
    else if (has_atomic && integers_prepare(ARM_GUEST_STUB))
        hook(translated, on_atomic, block->address);
}
