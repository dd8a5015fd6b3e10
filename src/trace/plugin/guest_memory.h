/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reaches what a guest's pointers point to, on any architecture. */
#ifndef TAKT_TRACE_PLUGIN_GUEST_MEMORY_H
#define TAKT_TRACE_PLUGIN_GUEST_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

/* Where QEMU has that address. */
char *guest_pointer(uintptr_t guest_base, uint64_t address);

/* The guest may pass any pointer. These check it, and give NULL or false for a bad one. */
const char *guest_string(const char *start);
bool guest_read(const char *bytes, unsigned size, uint64_t *integer);

/* Integers of `size` bytes in the guest's order, in memory that is known to be there. */
uint64_t guest_load(const char *bytes, unsigned size);
void guest_store(char *bytes, unsigned size, uint64_t integer);

#endif
