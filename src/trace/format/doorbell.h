/* SPDX-License-Identifier: MIT */
/* The one segment that all of a run's processes share: it wakes the host. */
#ifndef TAKT_TRACE_FORMAT_DOORBELL_H
#define TAKT_TRACE_FORMAT_DOORBELL_H

#include "trace/format/futex.h"

enum refusal_state {
    REFUSAL_NONE,
    REFUSAL_BEGUN,
    REFUSAL_WRITTEN
};

struct doorbell {
    _Atomic uint32_t rings; /* a futex: changes when the host has something to do */
    _Atomic uint32_t host_sleeps;
    _Atomic int32_t attach_errno;       /* why a thread or a process went without its segment */
    _Atomic uint32_t ran_out_of_memory; /* some process's QEMU aborted for that */

    /* What some process did that the native tracer cannot follow. That ends the run. */
    _Atomic uint32_t refusal_state;
    char refusal[256];
};

/* Safe in a signal handler, but for errno. */
static inline void doorbell_ring(struct doorbell *doorbell)
{
    atomic_fetch_add(&doorbell->rings, 1);
    if (atomic_load(&doorbell->host_sleeps))
        futex_wake(&doorbell->rings);
}

#endif
