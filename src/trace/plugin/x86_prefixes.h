/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads an x86-64 instruction's prefixes, as the plugin has no decoder. */
#ifndef TAKT_TRACE_PLUGIN_X86_PREFIXES_H
#define TAKT_TRACE_PLUGIN_X86_PREFIXES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum x86_segment {
    X86_SEGMENT_FLAT,
    X86_SEGMENT_FS,
    X86_SEGMENT_GS,
};

struct x86_prefixes {
    unsigned size, rex;
    enum x86_segment segment;
    bool is_data16, is_addr32, is_locked;
};

static inline struct x86_prefixes x86_read_prefixes(const uint8_t *bytes, unsigned size)
{
    static const uint8_t legacy[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
                                     0x66, 0x67, 0xf0, 0xf2, 0xf3};
    struct x86_prefixes found = {0};
    for (; found.size < size; found.size++) {
        uint8_t byte = bytes[found.size];
        bool is_rex = byte >> 4 == 4;
        if (!is_rex && !memchr(legacy, byte, sizeof legacy))
            break;
        found.rex = is_rex ? byte : 0; /* it counts only as the last */
        if (byte == 0x64 || byte == 0x65)
            found.segment = byte == 0x64 ? X86_SEGMENT_FS : X86_SEGMENT_GS;
        found.is_data16 |= byte == 0x66;
        found.is_addr32 |= byte == 0x67;
        found.is_locked |= byte == 0xf0;
    }
    return found;
}

#endif
