/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of QEMU's plugin API that reads registers, from QEMU 9, and the GLib that it takes. */
#ifndef TAKT_TRACE_PLUGIN_QEMU_REGISTERS_H
#define TAKT_TRACE_PLUGIN_QEMU_REGISTERS_H

#include "trace/plugin/qemu_api.h"

/* GLib's GArray and GByteArray. QEMU has the library loaded. */
struct array {
    uint8_t *data;
    unsigned length;
};

/* The start of qemu_plugin_reg_descriptor, whose size depends on the version. */
struct descriptor {
    void *handle;
    const char *name;
};

OPTIONAL struct array *g_byte_array_new(void);
OPTIONAL unsigned g_array_get_element_size(struct array *array);
OPTIONAL void g_array_unref(struct array *array);
OPTIONAL struct array *qemu_plugin_get_registers(void);
/* It returns a size up to version 5 of the API, and a bool after. The buffer's length tells both.
 */
OPTIONAL void qemu_plugin_read_register(void *handle, struct array *buffer);

#endif
