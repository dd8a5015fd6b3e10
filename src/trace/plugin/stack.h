/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the guest's first stack among QEMU's mappings. */
#ifndef TAKT_TRACE_PLUGIN_STACK_H
#define TAKT_TRACE_PLUGIN_STACK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Before QEMU opens the program. */
bool stack_prepare(void);

/* Whether a mapping that QEMU asks for is the stack, with its guard page. */
bool stack_is_mapping(size_t size, int flags);

/* mmap, for QEMU's calls. */
void *stack_watch_mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset);

/* Where QEMU has it, or 0 if it was not seen. */
uintptr_t stack_top(void);

/* Before the guest's first instruction. Returns the guest's address of the pointer that its
 * auxiliary vector holds for AT_RANDOM, or 0 if that is not found. */
uint64_t stack_start(uintptr_t guest_base);

#endif
