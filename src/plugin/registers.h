/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the guest's registers. */
#ifndef TAKT_PLUGIN_REGISTERS_H
#define TAKT_PLUGIN_REGISTERS_H

#include <stdint.h>

/* The bytes of one of a result_place's registers, in the calling thread, as a block starts. They
 * last until the next call. NULL if this QEMU does not show them. */
const uint8_t *registers_read(uint32_t name);

#endif
