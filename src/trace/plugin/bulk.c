/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/bulk.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/plugin/arm_guest.h"
#include "trace/plugin/integers.h"

#include <string.h>

enum {
    INDEX_BITS = 10,
    PIECE_BITS = 6, /* no modelled line is shorter than a piece */
    PIECE_BYTES = 1 << PIECE_BITS,
    /* So that a block's accesses stay within what the host holds for one. */
    MAX_BYTES = 1 << 22,
};

static const struct bulk_arch *arch;
static uintptr_t memory_base;

const uint8_t *bulk_memory(uint64_t address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the guest's memory is QEMU's own. */
    return (const uint8_t *)(memory_base + address);
}

/* The host joins equal pieces into one access of up to 64 bytes. Of a longer run it takes the line
 * in which each piece starts, so a last piece may have to stand for the last line. */
void bulk_access(struct bulk instruction, bool is_store, uint64_t address, uint64_t bytes)
{
    if (!bytes)
        return;
    unsigned site = trace_site(instruction.index, is_store);
    unsigned size_log2 = bytes > PIECE_BYTES ? PIECE_BITS : (unsigned)__builtin_ctzll(bytes);
    uint64_t end = address + (bytes < MAX_BYTES ? bytes : MAX_BYTES), last = address;
    for (; address + (1U << size_log2) <= end; address += 1U << size_log2)
        stream_put(trace_access_word(site, size_log2, last = address));
    if (bytes > PIECE_BYTES && last >> PIECE_BITS != (end - 1) >> PIECE_BITS) {
        if (address < end - 1)
            stream_put(trace_access_word(site, 0, address));
        stream_put(trace_access_word(site, 0, end - 1));
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): others restate it. */
static bool is_dc_zva(uint64_t *bits, unsigned size, uint64_t address)
{
    (void)size, (void)address;
    return *bits >= 0xd50b7420 && *bits < 0xd50b743f;
}

static void trace_dc_zva(struct bulk instruction)
{
    uint64_t address = integers_read(instruction.bits & 31);
    bulk_access(instruction, true, address & -arm_guest_zero_bytes, arm_guest_zero_bytes);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): others restate it. */
static bool is_dcbz(uint64_t *bits, unsigned size, uint64_t address)
{
    (void)address;
    return size == 4 && (*bits & 0xffc007ff) == 0x7c0007ec;
}

static void trace_dcbz(struct bulk instruction)
{
    const uint64_t bytes = 128;
    unsigned base = instruction.bits >> 16 & 31, index = instruction.bits >> 11 & 31;
    uint64_t address = (base ? integers_read(base) : 0) + integers_read(index);
    bulk_access(instruction, true, address & -bytes, bytes);
}

void bulk_prepare(const char *target)
{
    static const struct bulk_arch aarch64 = {ARM_GUEST_STUB, is_dc_zva, trace_dc_zva};
    static const struct bulk_arch ppc64le = {"ppc_cpu_gdb_read_register", is_dcbz, trace_dcbz};
    arch = strcmp(target, "aarch64") == 0     ? &aarch64
           : strncmp(target, "ppc64", 5) == 0 ? &ppc64le
           : strcmp(target, "s390x") == 0     ? &bulk_s390x
                                              : NULL;
}

static void on_instruction(unsigned cpu, void *data)
{
    (void)cpu;
    uintptr_t packed = (uintptr_t)data;
    arch->trace((struct bulk){packed >> INDEX_BITS, packed & ((1U << INDEX_BITS) - 1)});
}

static uint64_t bits_of(const uint8_t *bytes, unsigned size)
{
    uint64_t bits = 0;
    for (unsigned i = 0; i < size; i++)
        bits = bits << 8 | bytes[host.settings.is_big_endian ? i : size - 1 - i];
    return bits;
}

void bulk_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block,
                      uintptr_t guest_base)
{
    if (!arch || !integers_prepare(arch->stub))
        return;
    memory_base = guest_base;
    const uint8_t *code = block->data + block->count;
    for (unsigned i = 0, at = 0; i < block->count; at += block->data[i++]) {
        uint64_t bits = bits_of(code + at, block->data[i]);
        if (arch->recognise(&bits, block->data[i], block->address + at))
            qemu_plugin_register_vcpu_insn_exec_cb(
                qemu_plugin_tb_get_insn(translated, i), on_instruction, QEMU_PLUGIN_CB_R_REGS,
                /* NOLINTNEXTLINE(performance-no-int-to-ptr): a hook's data is a pointer. */
                (void *)(uintptr_t)(bits << INDEX_BITS | i));
    }
}
