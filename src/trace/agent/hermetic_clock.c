/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic_clock.h"

#include "trace/agent/stream.h"
#include "trace/agent/turns.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define MICROSECOND 1000L
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define CLOCK_TICK (10 * MILLISECOND)
#define FOREVER_SECONDS (1L << 32)

static struct run_origin origin;
static _Atomic int64_t elapsed;
static THREAD_LOCAL int64_t uncounted;
static THREAD_LOCAL bool is_guest_thread;

static THREAD_LOCAL struct wait {
    int64_t end, result;       /* if it runs out; `end` is 0 for other calls */
    struct timespec *deadline; /* the guest's, while it holds the real time */
    struct timespec original;
    bool is_shared;
} wait;

/* A deadline that threads share must be made real only once. */
static struct timespec *_Atomic real_deadlines[61];

void clock_count(uint64_t instructions)
{
    uncounted += (int64_t)instructions;
}

static int64_t advance(int64_t step)
{
    is_guest_thread |= uncounted != 0;
    step += uncounted;
    uncounted = 0;
    return atomic_fetch_add(&elapsed, step) + step;
}

uint64_t clock_elapsed(void)
{
    return (uint64_t)advance(0);
}

void clock_skip_to(int64_t time)
{
    int64_t now = atomic_load(&elapsed);
    while (now < time && !atomic_compare_exchange_weak(&elapsed, &now, time))
        continue;
}

int64_t clock_origin(clockid_t clock)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
        return origin.calendar;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
        return origin.monotonic;
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM:
        return origin.boot;
    default:
        return 0;
    }
}

static struct timespec as_timespec(int64_t time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

static struct timeval as_timeval(int64_t time)
{
    return (struct timeval){time / SECOND, time % SECOND / MICROSECOND};
}

/* Programs divide by the difference of two readings. */
uint64_t clock_fixed_counter(void)
{
    static _Atomic uint64_t latest;
    uint64_t now = (uint64_t)origin.boot + clock_elapsed(), former = latest;
    return latest = now > former ? now : former + 1;
}

/* QEMU also derives AArch64's counter from this. Its own threads keep the real time. */
int clock_fixed_gettime(clockid_t clock, struct timespec *time)
{
    int result = clock_gettime(clock, time);
    if (result == 0 && (is_guest_thread || uncounted))
        *time = as_timespec(clock_origin(clock) + advance(MICROSECOND));
    return result;
}

int clock_fixed_gettimeofday(struct timeval *time, struct timezone *zone)
{
    struct timespec now;
    clock_fixed_gettime(CLOCK_REALTIME, &now);
    if (time)
        *time = (struct timeval){now.tv_sec, now.tv_nsec / MICROSECOND};
    if (zone)
        *zone = (struct timezone){0};
    return 0;
}

time_t clock_fixed_time(time_t *copy)
{
    struct timespec now;
    clock_fixed_gettime(CLOCK_REALTIME, &now);
    if (copy)
        *copy = now.tv_sec;
    return now.tv_sec;
}

clock_t clock_fixed_times(struct tms *times)
{
    *times = (struct tms){.tms_utime = advance(MICROSECOND) / CLOCK_TICK};
    return times->tms_utime;
}

int clock_fixed_getrusage(int who, struct rusage *usage)
{
    int result = getrusage(who, usage);
    *usage = (struct rusage){.ru_utime = as_timeval(advance(MICROSECOND))};
    return result;
}

void clock_prepare(struct run_origin start)
{
    origin = start;
    elapsed = (int64_t)start.state.nanoseconds;
}

/* Of a timespec, or with a unit of a microsecond a timeval; -1 if it is absent, bad or endless.
 * The guest may pass any pointer, and the futex call reports one that cannot be read. */
static int64_t read_time(const struct timespec *time, int64_t unit)
{
    if (!time)
        return -1;
    const long *fields[] = {&time->tv_sec, &time->tv_nsec};
    for (unsigned i = 0; i < 2; i++)
        if (syscall(SYS_futex, fields[i], FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, fields[i], 0) < 0 &&
            errno != EAGAIN)
            return -1;
    bool is_sound = time->tv_sec >= 0 && time->tv_sec < FOREVER_SECONDS && time->tv_nsec >= 0 &&
                    time->tv_nsec < SECOND / unit;
    return is_sound ? time->tv_sec * SECOND + time->tv_nsec * unit : -1;
}

static void wait_for(int64_t length, int64_t result)
{
    if (length > 0)
        wait = (struct wait){.end = advance(0) + length, .result = result};
}

static struct timespec *_Atomic *slot_of(const struct timespec *deadline)
{
    return &real_deadlines[(uintptr_t)deadline % (sizeof real_deadlines / sizeof *real_deadlines)];
}

/* The kernel knows only the real clock, so the deadline is moved to that for the call. */
static void wait_until(struct timespec *deadline, clockid_t clock, int64_t result)
{
    int64_t end = read_time(deadline, 1);
    wait.is_shared = end >= 0 && atomic_exchange(slot_of(deadline), deadline) == deadline;
    if (end < 0 || wait.is_shared)
        return;
    int64_t length = end - clock_origin(clock) - advance(0);
    struct timespec original = *deadline;
    wait_for(length, result);
    /* As a system call, this fails on memory that cannot be written. */
    if (length <= 0 || syscall(SYS_clock_gettime, clock, deadline) != 0) {
        atomic_store(slot_of(deadline), NULL);
        return;
    }
    wait.deadline = deadline;
    wait.original = original;
    *deadline = as_timespec(deadline->tv_sec * SECOND + deadline->tv_nsec + length);
}

static void enter_futex(const struct guest_call *call)
{
    int operation = (int)call->arguments[1], command = operation & FUTEX_CMD_MASK;
    bool is_calendar = operation & FUTEX_CLOCK_REALTIME || command == FUTEX_LOCK_PI;
    if (command == FUTEX_WAIT)
        wait_for(read_time(guest_argument(call, 3), 1), -ETIMEDOUT);
    else if (command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI)
        wait_until(guest_argument(call, 3), is_calendar ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                   -ETIMEDOUT);
}

void clock_enter_syscall(const struct guest_call *call)
{
    advance(0);
    wait = (struct wait){0};
    switch (turns_are_active() ? GUEST_OTHER : call->kind) {
    case GUEST_NANOSLEEP:
        wait_for(read_time(guest_argument(call, 0), 1), 0);
        break;
    case GUEST_CLOCK_NANOSLEEP:
        if (call->arguments[1] & TIMER_ABSTIME)
            wait_until(guest_argument(call, 2), (clockid_t)call->arguments[0], 0);
        else
            wait_for(read_time(guest_argument(call, 2), 1), 0);
        break;
    case GUEST_FUTEX:
        enter_futex(call);
        break;
    case GUEST_POLL:
        wait_for((int)call->arguments[2] * MILLISECOND, 0);
        break;
    case GUEST_EPOLL_WAIT:
    case GUEST_EPOLL_PWAIT:
        wait_for((int)call->arguments[3] * MILLISECOND, 0);
        break;
    case GUEST_PPOLL:
    case GUEST_SIGTIMEDWAIT:
        wait_for(read_time(guest_argument(call, 2), 1), call->kind == GUEST_PPOLL ? 0 : -EAGAIN);
        break;
    case GUEST_SELECT:
    case GUEST_PSELECT:
        wait_for(read_time(guest_argument(call, 4), call->kind == GUEST_SELECT ? MICROSECOND : 1),
                 0);
        break;
    default:
        break;
    }
}

bool clock_shares_deadline(void)
{
    return wait.is_shared;
}

void clock_leave_syscall(int64_t result)
{
    if (wait.deadline) {
        *wait.deadline = wait.original;
        atomic_store(slot_of(wait.deadline), NULL);
    }
    if (result == wait.result)
        clock_skip_to(wait.end);
}
