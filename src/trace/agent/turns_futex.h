/* SPDX-License-Identifier: MIT */
/* Futexes in the process's own memory, kept by the scheduler. Others are left to the kernel. */
#ifndef TAKT_TRACE_AGENT_TURNS_FUTEX_H
#define TAKT_TRACE_AGENT_TURNS_FUTEX_H

#include <stdbool.h>
#include <stdint.h>

void futexes_prepare(void);
int64_t futex_call(const uint64_t arguments[6]);

/* For a thread's end. The first fails if the word cannot be written; the second needs the lock. */
bool futex_clear(uintptr_t address);
void futex_wake_joiner(uintptr_t address, uint64_t post);

#endif
