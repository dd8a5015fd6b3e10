/* SPDX-License-Identifier: MIT */
/* A clock that follows the guest's work: it gains a nanosecond for each instruction, a microsecond
 * for each reading, and the length of each wait that runs out. Waits still take real time. */
#ifndef TAKT_TRACE_AGENT_HERMETIC_CLOCK_H
#define TAKT_TRACE_AGENT_HERMETIC_CLOCK_H

#include "trace/agent/hermetic_calls.h"
#include "trace/format/hermetic.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

void clock_prepare(struct run_origin start);
uint64_t clock_elapsed(void);

/* What the program's clock showed when none had elapsed. */
int64_t clock_origin(clockid_t clock);

/* A wait has run out. The clock never goes back. */
void clock_skip_to(int64_t time);

/* The calling thread has run these. */
void clock_count(uint64_t instructions);

/* x86's time-stamp counter, at 1 GHz from boot. */
uint64_t clock_fixed_counter(void);

/* libc's functions, by this clock. */
int clock_fixed_gettime(clockid_t clock, struct timespec *time);
int clock_fixed_gettimeofday(struct timeval *time, struct timezone *zone);
time_t clock_fixed_time(time_t *copy);
clock_t clock_fixed_times(struct tms *times);
int clock_fixed_getrusage(int who, struct rusage *usage);

/* These follow the waits that the scheduler leaves to the kernel. */
void clock_enter_syscall(const struct guest_call *call);
void clock_leave_syscall(int64_t result);

/* Whether another thread had moved the deadline of this one's latest call to the real clock. */
bool clock_shares_deadline(void);

#endif
