/* SPDX-License-Identifier: MIT */
/* What is to happen at a later time, in nanoseconds of the virtual clock if the run has one, and
 * else of CLOCK_MONOTONIC. Those that change or read deadlines need the scheduler's lock. */
#ifndef TAKT_TRACE_AGENT_DEADLINES_H
#define TAKT_TRACE_AGENT_DEADLINES_H

#include "trace/agent/heap.h"

#include <stdbool.h>
#include <sys/queue.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define NEVER INT64_MAX

struct deadline {
    struct heap_node node;
    struct heap *heap; /* NULL unless it is set */
    void (*expire)(struct deadline *deadline);
    void *owner;
    int64_t max_idled;
    LIST_ENTRY(deadline) link;
};

/* Those of the clock. Other heaps count CPU time. */
extern struct heap deadlines;

bool deadlines_are_virtual(void);
int64_t deadlines_now(void);
int64_t deadlines_real_now(void);

/* The time after `length`, and that at which the program's `clock` will show `reading`. */
int64_t deadline_after(int64_t length);
int64_t deadline_at(clockid_t clock, int64_t reading);

void deadline_set(struct deadline *deadline, struct heap *heap, int64_t time);
void deadline_clear(struct deadline *deadline);

static inline int64_t deadlines_first(const struct heap *heap)
{
    return heap->min ? heap->min->key : NEVER;
}

void deadlines_expire(struct heap *heap, int64_t now);

/* No thread could run for this long, until something came from outside. The virtual clock ignores
 * that, unless such waits add up to the whole length of a deadline. */
void deadlines_note_idle(int64_t length);

void deadlines_forget(void);

/* Of the program's timespec, or with a unit of a microsecond its timeval; -1 if that is bad. */
int64_t time_read(uint64_t address, int64_t unit);

/* Returns false if the program's memory cannot be written. */
bool time_write(uint64_t address, int64_t time, int64_t unit);

static inline struct timespec time_as_timespec(int64_t time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

static inline void *host_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
