/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has the guest's threads take turns, by trace/agent/turns.h. A thread never waits for its turn
 * within translated code: QEMU could not then fork, exit or flush that code. */
#ifndef TAKT_TRACE_PLUGIN_THREADS_H
#define TAKT_TRACE_PLUGIN_THREADS_H

#include "trace/agent/stream.h"

/* If this QEMU does not export what that takes, its threads run at once, and the host is told. */
bool threads_prepare(void);
bool threads_take_turns(void);

/* The instructions that the calling thread may yet run. */
extern THREAD_LOCAL int64_t threads_budget;

/* In a block's hook. The thread will see to its turn once the block has ended. */
void threads_stop_after_block(void);
void threads_spin_after_block(void);

static inline void threads_count(unsigned instructions)
{
    if (__builtin_expect((threads_budget -= instructions) <= 0, 0))
        threads_stop_after_block();
}

/* How often the calling thread has stopped. */
extern THREAD_LOCAL uint64_t threads_stops;

/* Before the agent hears of the call, and after it has heard of the return. */
void threads_enter_syscall(void);
void threads_leave_syscall(void);

#endif
