/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes to the parts of QEMU's own image that are mapped read-only. */
#ifndef TAKT_TRACE_PLUGIN_PATCH_H
#define TAKT_TRACE_PLUGIN_PATCH_H

#include <stdbool.h>
#include <stddef.h>

bool patch_data(void *place, const void *bytes, size_t size);

/* Makes a function's first 16 bytes or fewer a jump to `replacement`. No thread may be in them. */
bool patch_function(void *function, void (*replacement)(void));

#endif
