/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the guest's addresses. Later QEMUs leave that to the kernel, whose choice depends on its
 * release, on the limit of the stack, on QEMU's own libraries and on randomization. */
#ifndef TAKT_TRACE_PLUGIN_HERMETIC_ADDRESSES_H
#define TAKT_TRACE_PLUGIN_HERMETIC_ADDRESSES_H

#include <stdbool.h>

bool addresses_prepare(void);

#endif
