/* SPDX-License-Identifier: MIT */
/* Sends the host a record of each system call, if it wants them. */
#ifndef TAKT_TRACE_AGENT_CALLS_H
#define TAKT_TRACE_AGENT_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* The tracer's loader has mapped a part of a file, at an address of the host's. */
void calls_note_loaded(int descriptor, uint64_t offset, uintptr_t address);

/* The tracer has mapped and filled a page for the guest, which Linux would not. */
void calls_note_own_page(uintptr_t address, uint64_t bytes);

/* Before the guest's first block. The stack is given in the host's addresses, and may be empty. */
void calls_start(uintptr_t guest_base, uintptr_t stack_top, uint64_t stack_bytes);

/* The first comes before anything changes the call's arguments, and the second after all that
 * changes its answer. */
void calls_enter(int64_t number, const uint64_t arguments[6]);
void calls_leave(int64_t result);

/* Between those: whether the call changes memory, so that no other such may begin until it ends. */
bool calls_hold_memory(void);

/* As a record names an address of the host's. */
uint64_t calls_guest_address(uintptr_t address);

void calls_before_fork(void);
void calls_after_fork_in_child(void);

#endif
