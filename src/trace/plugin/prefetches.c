/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/prefetches.h"

#include "trace/agent/stream.h"
#include "trace/plugin/arm_guest.h"
#include "trace/plugin/integers.h"
#include "trace/plugin/x86_prefixes.h"

#include <string.h>

enum {
    NO_REGISTER = 63,
    X86_FS_BASE = 24, /* GDB's number; GS's follows */
};

enum extension {
    EXTEND_NONE,
    EXTEND_ZERO, /* the index's low half */
    EXTEND_SIGN,
    EXTEND_SUM, /* the low half of the whole sum, as after x86's addr32 */
};

/* It fits a hook's data, which nothing has to free. Registers have GDB's numbers. */
union prefetch {
    struct {
        uint64_t instruction : 9, segment : 2, is_fixed : 1;
        uint64_t base : 6, index : 6, shift : 2, extension : 2;
        int64_t displacement : 32;
    };
    struct {
        uint64_t : 12, address : TRACE_ADDRESS_BITS; /* if it is fixed */
    };
    void *data;
};

static const char *stub;
static bool (*decode)(const uint8_t *bytes, unsigned size, uint64_t address, union prefetch *found);

static void fix(union prefetch *prefetch, uint64_t address)
{
    prefetch->is_fixed = true;
    prefetch->address = trace_payload(address);
}

static unsigned x86_register(unsigned number)
{
    static const uint8_t first_eight[] = {0, 2, 3, 1, 7, 6, 4, 5};
    return number < sizeof first_eight ? first_eight[number] : number;
}

static bool decode_x86(const uint8_t *bytes, unsigned size, uint64_t address, union prefetch *found)
{
    enum {
        SP = 4,
        BP = 5
    };
    struct x86_prefixes prefixes = x86_read_prefixes(bytes, size);
    const uint8_t *at = bytes + prefixes.size, *end = bytes + size;
    if (end - at < 3 || at[0] != 0x0f)
        return false;
    unsigned mode = at[2] >> 6, hint = at[2] >> 3 & 7, base = at[2] & 7, rex = prefixes.rex;
    bool has_sib = base == SP;
    if (mode == 3 || !((at[1] == 0x18 && hint <= 3) || (at[1] == 0x0d && hint <= 2)))
        return false;
    at += 3;
    if (has_sib && at < end) {
        unsigned index = (*at >> 3 & 7) | (rex & 2) << 2;
        found->index = index == SP ? NO_REGISTER : x86_register(index);
        found->shift = *at >> 6;
        base = *at++ & 7;
    }
    int32_t displacement = end - at == 1 ? (int8_t)*at : 0;
    if (end - at == sizeof displacement)
        memcpy(&displacement, at, sizeof displacement);
    found->displacement = displacement;
    found->segment = prefixes.segment;
    found->extension = prefixes.is_addr32 ? EXTEND_SUM : EXTEND_NONE;
    uint64_t relative = address + size + (uint64_t)displacement;
    if (mode != 0 || base != BP)
        found->base = x86_register(base | (rex & 1) << 3);
    else if (!has_sib)
        fix(found, prefixes.is_addr32 ? (uint32_t)relative : relative);
    return true;
}

static int32_t signed_field(uint32_t bits, unsigned lowest, unsigned count)
{
    return (int32_t)(bits << (32 - lowest - count)) >> (32 - count);
}

static bool decode_aarch64(const uint8_t *bytes, unsigned size, uint64_t address,
                           union prefetch *found)
{
    (void)size;
    uint32_t bits;
    memcpy(&bits, bytes, sizeof bits);
    found->base = bits >> 5 & 31;
    if ((bits & 0xffc00000) == 0xf9800000) {
        found->displacement = (int32_t)(bits >> 10 & 0xfff) * 8;
    } else if ((bits & 0xffe00c00) == 0xf8800000) { /* prfum */
        found->displacement = signed_field(bits, 12, 9);
    } else if ((bits & 0xffe04c00) == 0xf8a04800) {
        unsigned index = bits >> 16 & 31, option = bits >> 13 & 7;
        found->index = index == 31 ? NO_REGISTER : index;
        found->shift = bits >> 12 & 1 ? 3 : 0;
        found->extension = option & 1 ? EXTEND_NONE : option & 4 ? EXTEND_SIGN : EXTEND_ZERO;
    } else if (bits >> 24 == 0xd8) {
        fix(found, address + (uint64_t)((int64_t)signed_field(bits, 5, 19) * 4));
    } else {
        return false;
    }
    return true;
}

void prefetches_prepare(const char *target)
{
    if (strcmp(target, "x86_64") == 0) {
        stub = "x86_cpu_gdb_read_register";
        decode = decode_x86;
    } else if (strcmp(target, "aarch64") == 0) {
        stub = ARM_GUEST_STUB;
        decode = decode_aarch64;
    }
}

static uint64_t sum_of(union prefetch prefetch)
{
    uint64_t base = prefetch.base == NO_REGISTER ? 0 : integers_read(prefetch.base);
    uint64_t index = prefetch.index == NO_REGISTER ? 0 : integers_read(prefetch.index);
    if (prefetch.extension == EXTEND_ZERO)
        index = (uint32_t)index;
    else if (prefetch.extension == EXTEND_SIGN)
        index = (uint64_t)(int32_t)index;
    uint64_t sum = base + (index << prefetch.shift) + (uint64_t)prefetch.displacement;
    return prefetch.extension == EXTEND_SUM ? (uint32_t)sum : sum;
}

static void on_prefetch(unsigned cpu, void *data)
{
    (void)cpu;
    union prefetch prefetch = {.data = data};
    uint64_t address = prefetch.is_fixed ? prefetch.address : sum_of(prefetch);
    if (prefetch.segment)
        address += integers_read(X86_FS_BASE + prefetch.segment - X86_SEGMENT_FS);
    stream_put(trace_access_word(trace_site(prefetch.instruction, false), 0, address));
}

void prefetches_watch_block(struct qemu_plugin_tb *translated,
                            const struct code_block_record *block)
{
    const uint8_t *code = block->data + block->count;
    for (unsigned i = 0, at = 0; decode && i < block->count; at += block->data[i++]) {
        union prefetch prefetch = {.instruction = i, .base = NO_REGISTER, .index = NO_REGISTER};
        if (decode(code + at, block->data[i], block->address + at, &prefetch) &&
            integers_prepare(stub) && integers_store_before_hooks())
            qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(translated, i),
                                                   on_prefetch, QEMU_PLUGIN_CB_R_REGS,
                                                   prefetch.data);
    }
}
