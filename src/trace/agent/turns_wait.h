/* SPDX-License-Identifier: MIT */
/* Waits that the scheduler ends, and so at points that repeat. */
#ifndef TAKT_TRACE_AGENT_TURNS_WAIT_H
#define TAKT_TRACE_AGENT_TURNS_WAIT_H

#include "trace/agent/scheduler.h"

struct wait {
    int64_t deadline;
    bool restarts;        /* after a handler with SA_RESTART */
    const uint64_t *mask; /* of signals, for this wait alone; or NULL */
    uint64_t signals;     /* blocked ones that end it by being pending */

    struct pollfd *descriptors;
    size_t descriptor_count;

    struct turn_list *futex_queue;
    uintptr_t futex;
    uint32_t bitset;

    _Atomic int64_t interruption; /* as its own thread saw it */
};

enum cause {
    CAUSE_CALLER, /* which then posts */
    CAUSE_TIMER,
    CAUSE_OUTSIDE,
};

void wait_prepare(void);

/* Without the lock. Returns 0 if it was woken, -ETIMEDOUT, -EINTR or -TURNS_RESTART. */
int64_t wait_for(struct wait *wait);

/* Likewise, by a thread that finds BELL_ASK. */
void wait_answer(struct turn *own);

/* The rest need the lock. */
void wait_end(struct turn *turn, uint64_t post);
void wait_move(struct turn *turn, struct turn_list *queue);

void wait_check_descriptors(enum cause cause);
bool wait_has_descriptors(void);

/* Copies all that are waited for into a buffer that grows. Returns their number. */
size_t wait_list_descriptors(struct pollfd **buffer, size_t *capacity);

/* The signal was sent to a thread, or with an ID of 0 to the process, since the lock was taken.
 * Returns once it has arrived, and has ended any wait that it will. */
void wait_follow_signal(pid_t id, int number, enum cause cause);

#endif
