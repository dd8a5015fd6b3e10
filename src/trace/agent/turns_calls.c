/* SPDX-License-Identifier: MIT */
/* Sorts the program's system calls by how they can wait, and makes those about sleep and signals.
 */
#include "trace/agent/hermetic_clock.h"
#include "trace/agent/turns_futex.h"
#include "trace/agent/turns_keeper.h"
#include "trace/agent/turns_polls.h"
#include "trace/agent/turns_timers.h"
#include "trace/agent/turns_transfers.h"
#include "trace/agent/turns_wait.h"
#include "trace/calls/guest_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MASK_BYTES = sizeof(uint64_t),
    CALL_FUTEX_WAIT = 455, /* newer than Debian 12's headers */
};

void turns_read_clock(clockid_t clock, struct timespec *time)
{
    if (scheduler.is_active && deadlines_are_virtual())
        *time = time_as_timespec(clock_origin(clock) + deadlines_now());
    else
        clock_gettime(clock, time);
}

static int64_t sleep_until(int64_t deadline, uint64_t remainder)
{
    int64_t outcome = wait_for(&(struct wait){.deadline = deadline});
    if (outcome == -EINTR && remainder && !time_write(remainder, deadline - deadlines_now(), 1))
        return -EFAULT;
    return outcome == -ETIMEDOUT ? 0 : outcome;
}

static int64_t sleep_by_clock(const uint64_t a[6])
{
    clockid_t clock = (clockid_t)a[0];
    int64_t time = time_read(a[2], 1);
    if (time < 0 || (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC &&
                     clock != CLOCK_BOOTTIME && clock != CLOCK_TAI))
        return call_outside(SYS_clock_nanosleep, a);
    if (!time)
        turns_spin();
    return a[1] & TIMER_ABSTIME ? sleep_until(deadline_at(clock, time), 0)
                                : sleep_until(deadline_after(time), a[3]);
}

static bool has_mask(uint64_t address, uint64_t size)
{
    return size == MASK_BYTES && guest_has(host_pointer(address), MASK_BYTES);
}

static int64_t take_signal(const uint64_t a[6])
{
    int64_t length = a[2] ? time_read(a[2], 1) : NEVER;
    if (length <= 0 || !has_mask(a[0], a[3]))
        return call_with_turn(SYS_rt_sigtimedwait, a);
    const uint64_t unblockable = 1U << (SIGKILL - 1) | 1U << (SIGSTOP - 1);
    struct wait wait = {.deadline = deadline_after(length),
                        .signals = *(const uint64_t *)host_pointer(a[0]) & ~unblockable};
    uint64_t blocked = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, MASK_BYTES);
    if (wait.signals & ~blocked) /* only the kernel can keep those from their handlers */
        return call_outside(SYS_rt_sigtimedwait, a);
    for (int64_t outcome = 0;; outcome = wait_for(&wait)) {
        if (outcome && outcome != -ETIMEDOUT)
            return outcome;
        const struct timespec zero = {0};
        int64_t result =
            call_with_turn(SYS_rt_sigtimedwait, CALL_ARGUMENTS(a[0], a[1], (uintptr_t)&zero, a[3]));
        if (result != -EAGAIN || outcome)
            return result;
    }
}

/* `process` is as kill takes it, and `thread` may be 0. */
static int64_t send_signal(int64_t number, const uint64_t a[6], pid_t process, pid_t thread,
                           int signal)
{
    if (!signal || (process > 0 && process != getpid()))
        return call_with_turn(number, a);
    scheduler_lock();
    int64_t result = scheduler.raw(number, a);
    if (result == 0)
        wait_follow_signal(thread, signal, CAUSE_CALLER);
    scheduler_unlock();
    return result;
}

static bool make_signal_call(int64_t number, const uint64_t a[6], int64_t *result)
{
    switch (number) {
    case SYS_kill:
    case SYS_rt_sigqueueinfo:
        *result = send_signal(number, a, (pid_t)a[0], 0, (int)a[1]);
        return true;
    case SYS_tkill:
        *result = send_signal(number, a, 0, (pid_t)a[0], (int)a[1]);
        return true;
    case SYS_tgkill:
    case SYS_rt_tgsigqueueinfo:
        *result = send_signal(number, a, (pid_t)a[0], (pid_t)a[1], (int)a[2]);
        return true;
    case SYS_rt_sigtimedwait:
        *result = take_signal(a);
        return true;
    case SYS_rt_sigsuspend:
        *result = has_mask(a[0], a[1])
                      ? wait_for(&(struct wait){.deadline = NEVER, .mask = host_pointer(a[0])})
                      : call_with_turn(number, a);
        return true;
#ifdef SYS_pause
    case SYS_pause:
        *result = wait_for(&(struct wait){.deadline = NEVER});
        return true;
#endif
    default:
        return false;
    }
}

/* `attempt` is the second argument of the same call, without its wait. */
static int64_t lock_file(int64_t number, const uint64_t a[6], uint64_t attempt)
{
    int64_t result = call_with_turn(number, CALL_ARGUMENTS(a[0], attempt, a[2]));
    return result == -EAGAIN || result == -EACCES ? call_outside(number, a) : result;
}

/* Any other that falls asleep loses the turn too, but later. */
static bool waits_outside(int64_t number, const uint64_t a[6])
{
    switch (number) {
    case SYS_wait4:
        return !(a[2] & WNOHANG);
    case SYS_waitid:
        return !(a[3] & WNOHANG);
    case SYS_connect:
    case SYS_recvmmsg:
        return !(fcntl((int)a[0], F_GETFL) & O_NONBLOCK);
    case SYS_io_uring_enter:
        return (uint32_t)a[2] != 0;
    case SYS_io_getevents:
    case SYS_io_pgetevents:
        return a[1] != 0;
    case SYS_futex_waitv:
    case CALL_FUTEX_WAIT:
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_semop:
    case SYS_semtimedop:
    case SYS_mq_timedreceive:
    case SYS_mq_timedsend:
        return true;
    default:
        return false;
    }
}

static int64_t make(int64_t number, const uint64_t a[6])
{
    int64_t result;
    if (number == SYS_futex)
        return futex_call(a);
    if (transfers_call(number, a, &result) || polls_call(number, a, &result) ||
        make_signal_call(number, a, &result))
        return result;
    if (number == SYS_nanosleep)
        return sleep_by_clock(CALL_ARGUMENTS(CLOCK_MONOTONIC, 0, a[0], a[1]));
    if (number == SYS_clock_nanosleep)
        return sleep_by_clock(a);
    if (number == SYS_sched_yield) {
        if (!turns_have_rival())
            sched_yield();
        turns_spin();
        return 0;
    }
    if (number == SYS_flock && !(a[1] & LOCK_NB))
        return lock_file(number, a, a[1] | LOCK_NB);
    if (number == SYS_fcntl && ((int)a[1] == F_SETLKW || (int)a[1] == F_OFD_SETLKW))
        return lock_file(number, a, (int)a[1] == F_SETLKW ? F_SETLK : F_OFD_SETLK);
    return (waits_outside(number, a) ? call_outside : call_with_turn)(number, a);
}

int64_t turns_call(int64_t number, const uint64_t arguments[6])
{
    int former_errno = errno;
    int64_t result;
    if (!timers_call(number, arguments, &result))
        result = scheduler.is_active ? make(number, arguments) : scheduler.raw(number, arguments);
    errno = former_errno;
    return result;
}
