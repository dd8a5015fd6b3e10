/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the guest's registers: in the CPU state that some QEMUs export, or by name through the
 * plugin API of QEMU 9 and later. */
#ifndef TAKT_TRACE_PLUGIN_REGISTERS_H
#define TAKT_TRACE_PLUGIN_REGISTERS_H

#include "trace/format/result.h"

#include <stdbool.h>

struct register_source {
    enum {
        SOURCE_MISSING,
        SOURCE_STATE,
        SOURCE_HANDLE
    } kind;
    void *handle; /* QEMU's, for which NULL is a value like any other */
    uint32_t offset, bytes;
    bool is_big_endian;
};

/* One of a place's registers. Only while translating; the answer serves every thread. */
struct register_source registers_find(const struct result_place *place, unsigned part);

/* Its bytes from the lowest, in the calling thread, as a block starts. They last until the next
 * call. NULL if this QEMU does not show them. */
const uint8_t *registers_read(const struct register_source *source);

#endif
