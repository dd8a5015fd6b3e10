/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes to the parts of QEMU's image, or the plugin's, that are mapped read-only. */
#ifndef TAKT_TRACE_PLUGIN_PATCH_H
#define TAKT_TRACE_PLUGIN_PATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PATCH_JUMP_BYTES = 16
};

bool patch_data(void *place, const void *bytes, size_t size);

/* No thread may be in the code that these replace. */
bool patch_code(void *place, const void *bytes, size_t size);
bool patch_jump(void *place, uintptr_t target);

#endif
