/* SPDX-License-Identifier: MIT */
#include "trace/agent/turns_timers.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/agent/turns_wait.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#define TIMER_SET_TICKS _IOW('T', 0, uint64_t)
#define DISTANT (INT64_C(100000000) * SECOND)

enum timer_kind {
    INTERVAL_TIMER,
    POSIX_TIMER,
    TIMER_DESCRIPTOR,
};

struct timer {
    enum timer_kind kind;
    int id;
    clockid_t clock;
    int signal;
    pid_t target;        /* of the signal; 0 for the process */
    struct heap *heap;   /* NULL once the thread whose time it counts has ended */
    const int64_t *work; /* that it counts, or NULL for the clock */
    int64_t interval;
    struct deadline deadline;
    LIST_ENTRY(timer) link;
};

struct setting {
    int64_t interval, value;
};

static LIST_HEAD(, timer) timers;

static struct timer *find(enum timer_kind kind, int id)
{
    struct timer *timer = LIST_FIRST(&timers);
    while (timer && (timer->kind != kind || timer->id != id))
        timer = LIST_NEXT(timer, link);
    return timer;
}

static void drop(struct timer *timer)
{
    if (!timer)
        return;
    deadline_clear(&timer->deadline);
    LIST_REMOVE(timer, link);
    free(timer);
}

static int64_t unit_of(enum timer_kind kind)
{
    return kind == INTERVAL_TIMER ? MICROSECOND : 1;
}

static int64_t now_of(const struct timer *timer)
{
    return timer->work ? *timer->work : deadlines_now();
}

static struct setting setting_of(const struct timer *timer)
{
    const struct deadline *deadline = &timer->deadline;
    return (struct setting){
        timer->interval,
        deadline->heap ? MAX(deadline->node.key - now_of(timer), unit_of(timer->kind)) : 0};
}

static int64_t set_real(const struct timer *timer, struct setting setting)
{
    struct itimerspec times = {time_as_timespec(setting.interval), time_as_timespec(setting.value)};
    times.it_interval.tv_nsec /= unit_of(timer->kind);
    times.it_value.tv_nsec /= unit_of(timer->kind);
    uint64_t id = (uint64_t)timer->id;
    if (timer->kind == INTERVAL_TIMER)
        return scheduler_plain_call(SYS_setitimer, CALL_ARGUMENTS(id, (uintptr_t)&times));
    return scheduler_plain_call(timer->kind == POSIX_TIMER ? SYS_timer_settime
                                                           : SYS_timerfd_settime,
                                CALL_ARGUMENTS(id, 0, (uintptr_t)&times));
}

/* The kernel's stays set while this one is, for whoever describes the program's waits. */
static void mirror(const struct timer *timer)
{
    if (timer->kind == INTERVAL_TIMER && timer->id == ITIMER_REAL)
        set_real(timer, (struct setting){0, timer->deadline.heap ? DISTANT : 0});
}

static void fire_signal(const struct timer *timer)
{
    struct itimerspec left;
    if (!timer->signal || set_real(timer, (struct setting){0, unit_of(timer->kind)}) != 0)
        return;
    while (syscall(timer->kind == POSIX_TIMER ? SYS_timer_gettime : SYS_getitimer, timer->id,
                   &left) == 0 &&
           left.it_value.tv_nsec)
        continue;
    wait_follow_signal(timer->target, timer->signal, CAUSE_TIMER);
}

/* Linux looks at CPU time only at its ticks, and prefers the thread that is running. */
static void fire_profiling(const struct timer *timer)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, timer->signal)) {
        kill(getpid(), timer->signal);
        wait_follow_signal(0, timer->signal, CAUSE_TIMER);
        return;
    }
    siginfo_t info = {.si_signo = timer->signal, .si_code = SI_KERNEL};
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), timer->signal, &info);
}

/* Returns false if the descriptor has been closed. */
static bool fire_descriptor(const struct timer *timer, uint64_t ticks)
{
    struct pollfd descriptor = {.fd = timer->id, .events = POLLIN};
    uint64_t unread = 0;
    if (timerfd_gettime(timer->id, &(struct itimerspec){0}) != 0)
        return false;
    if (poll(&descriptor, 1, 0) > 0 && read(timer->id, &unread, sizeof unread) > 0)
        ticks += unread;
    if (ioctl(timer->id, TIMER_SET_TICKS, &ticks) != 0 &&
        set_real(timer, (struct setting){0, 1}) == 0)
        poll(&descriptor, 1, 1000);
    wait_check_descriptors(CAUSE_TIMER);
    return true;
}

static void expire(struct deadline *deadline)
{
    struct timer *timer = deadline->owner;
    int64_t due = deadline->node.key;
    int64_t ticks = timer->interval ? (now_of(timer) - due) / timer->interval + 1 : 1;
    if (timer->kind == INTERVAL_TIMER && timer->work) {
        fire_profiling(timer);
    } else if (timer->kind != TIMER_DESCRIPTOR) {
        fire_signal(timer);
    } else if (!fire_descriptor(timer, (uint64_t)ticks)) {
        drop(timer);
        return;
    }
    if (timer->interval)
        deadline_set(deadline, timer->heap, due + ticks * timer->interval);
    mirror(timer);
}

static struct timer *add(enum timer_kind kind, int id, clockid_t clock)
{
    drop(find(kind, id));
    struct timer *timer = calloc(1, sizeof *timer);
    if (!timer)
        abort();
    *timer = (struct timer){kind, id, clock, .heap = &deadlines,
                            .deadline = {.expire = expire, .owner = timer}};
    LIST_INSERT_HEAD(&timers, timer, link);
    return timer;
}

/* Of a thread, or if that is NULL of the process. */
static void count_work(struct timer *timer, struct turn *turn)
{
    timer->heap = turn ? &turn->cpu_timers : &scheduler.cpu_timers;
    timer->work = turn ? &turn->work : &scheduler.work;
}

static struct setting set(struct timer *timer, struct setting wanted, bool is_absolute)
{
    struct setting former = setting_of(timer);
    int64_t length = wanted.value;
    if (is_absolute)
        length = MIN(deadline_at(timer->clock, length), NEVER / 2) - deadlines_now();
    timer->interval = wanted.interval;
    deadline_clear(&timer->deadline);
    if (wanted.value && !scheduler_activate()) {
        hermetic_leak(LEAK_TIMER);
        set_real(timer, (struct setting){wanted.interval, MAX(length, unit_of(timer->kind))});
        drop(timer);
        return former;
    }
    if (wanted.value && timer->heap)
        deadline_set(&timer->deadline, timer->heap, now_of(timer) + length);
    mirror(timer);
    if (timer->heap)
        deadlines_expire(timer->heap, now_of(timer));
    return former;
}

static int64_t tell(enum timer_kind kind, struct setting setting, uint64_t address)
{
    return time_write(address, setting.interval, unit_of(kind)) &&
                   time_write(address + sizeof(struct timespec), setting.value, unit_of(kind))
               ? 0
               : -EFAULT;
}

/* One that an exec has handed on is still the kernel's. */
static struct timer *interval_timer(int which)
{
    static const int signals[] = {SIGALRM, SIGVTALRM, SIGPROF};
    struct timer *timer = find(INTERVAL_TIMER, which);
    struct itimerval real;
    if (timer || getitimer(which, &real) != 0 || timerisset(&real.it_value))
        return timer;
    timer = add(INTERVAL_TIMER, which, CLOCK_MONOTONIC);
    timer->signal = signals[which];
    if (which != ITIMER_REAL)
        count_work(timer, NULL);
    return timer;
}

static int64_t leave_to_kernel(int64_t number, const uint64_t arguments[6])
{
    int64_t result = scheduler_plain_call(number, arguments);
    if (result >= 0)
        hermetic_leak(LEAK_TIMER);
    return result;
}

static int64_t set_by_call(struct timer *timer, int64_t number, const uint64_t a[6])
{
    bool has_flags = number != SYS_setitimer;
    uint64_t wanted = a[1 + has_flags], former = a[2 + has_flags];
    if (!timer)
        return leave_to_kernel(number, a);
    enum timer_kind kind = timer->kind;
    struct setting setting = {0};
    if (wanted || has_flags)
        setting = (struct setting){time_read(wanted, unit_of(kind)),
                                   time_read(wanted + sizeof(struct timespec), unit_of(kind))};
    if (setting.interval < 0 || setting.value < 0)
        return leave_to_kernel(number, a);
    if (has_flags) { /* this checks the timer and the flags, and clears what has not been read */
        static const struct itimerspec off;
        int64_t result = scheduler_plain_call(number, CALL_ARGUMENTS(a[0], a[1], (uintptr_t)&off));
        if (result < 0)
            return result;
    }
    setting = set(timer, setting, has_flags && a[1] & TIMER_ABSTIME);
    return former ? tell(kind, setting, former) : 0;
}

static int64_t get_by_call(const struct timer *timer, int64_t number, const uint64_t a[6])
{
    int64_t result = scheduler_plain_call(number, a);
    return timer && result == 0 ? tell(timer->kind, setting_of(timer), a[1]) : result;
}

static int64_t create(const uint64_t a[6])
{
    const int per_thread = 4;
    clockid_t clock = (clockid_t)a[0];
    pid_t owner = clock < 0 ? ~(clock >> 3) : 0;
    bool is_threads = clock == CLOCK_THREAD_CPUTIME_ID || (clock < 0 && clock & per_thread);
    struct turn *turn = !is_threads ? NULL : owner ? scheduler_find(owner) : scheduler_own();
    bool counts_work = is_threads || clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID;
    if (is_threads ? !turn : owner && owner != getpid())
        return scheduler_plain_call(SYS_timer_create, a);
    int64_t result = scheduler_plain_call(
        SYS_timer_create, CALL_ARGUMENTS(counts_work ? CLOCK_MONOTONIC : a[0], a[1], a[2]));
    if (result < 0)
        return result;
    struct timer *timer = add(POSIX_TIMER, *(const int *)host_pointer(a[2]), clock);
    const struct sigevent *event = host_pointer(a[1]);
    timer->signal = !event ? SIGALRM : event->sigev_notify == SIGEV_NONE ? 0 : event->sigev_signo;
    if (event && event->sigev_notify == SIGEV_THREAD_ID)
        timer->target = event->_sigev_un._tid;
    if (counts_work)
        count_work(timer, turn);
    return result;
}

static int64_t make(int64_t number, const uint64_t a[6])
{
    int id = (int)a[0];
    int64_t result;
    switch (number) {
    case SYS_setitimer:
        return set_by_call(interval_timer(id), number, a);
    case SYS_timer_settime:
        return set_by_call(find(POSIX_TIMER, id), number, a);
    case SYS_timerfd_settime:
        return set_by_call(find(TIMER_DESCRIPTOR, id), number, a);
    case SYS_getitimer:
        return get_by_call(find(INTERVAL_TIMER, id), number, a);
    case SYS_timer_gettime:
        return get_by_call(find(POSIX_TIMER, id), number, a);
    case SYS_timerfd_gettime:
        return get_by_call(find(TIMER_DESCRIPTOR, id), number, a);
    case SYS_timer_create:
        return create(a);
    case SYS_timer_delete:
        drop(find(POSIX_TIMER, id));
        return scheduler_plain_call(number, a);
    case SYS_timerfd_create:
        result = scheduler_plain_call(number, a);
        if (result >= 0)
            add(TIMER_DESCRIPTOR, (int)result, id);
        return result;
    default: { /* alarm */
        struct timer *timer = interval_timer(ITIMER_REAL);
        if (!timer)
            return leave_to_kernel(number, a);
        int64_t left = set(timer, (struct setting){0, (uint32_t)a[0] * SECOND}, false).value;
        return left ? MAX((left + SECOND / 2) / SECOND, 1) : 0;
    }
    }
}

static void hand_over(struct timer *timer)
{
    if (timer->deadline.heap && set_real(timer, setting_of(timer)) == 0)
        hermetic_leak(LEAK_TIMER);
    drop(timer);
}

static bool is_duplication(int64_t number, const uint64_t a[6])
{
#ifdef SYS_dup2
    if (number == SYS_dup2)
        return (int)a[0] != (int)a[1];
#endif
    return number == SYS_dup || number == SYS_dup3 ||
           (number == SYS_fcntl && ((int)a[1] == F_DUPFD || (int)a[1] == F_DUPFD_CLOEXEC));
}

/* A timer is known by its descriptor's number, which a copy may outlive. So it becomes the
 * kernel's. Returns false, and makes no call, if the descriptor is no virtual timer's. */
static bool duplicate(int64_t number, const uint64_t a[6], int64_t *result)
{
    scheduler_lock();
    struct timer *timer = find(TIMER_DESCRIPTOR, (int)a[0]);
    bool is_timer = timer != NULL;
    if (is_timer && (*result = scheduler_plain_call(number, a)) >= 0) {
        hand_over(timer);
        drop(find(TIMER_DESCRIPTOR, (int)*result));
    }
    scheduler_unlock();
    return is_timer;
}

bool timers_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    if (is_duplication(number, arguments))
        return deadlines_are_virtual() && duplicate(number, arguments, result);
    switch (number) {
#ifdef SYS_alarm
    case SYS_alarm:
#endif
    case SYS_setitimer:
    case SYS_getitimer:
    case SYS_timer_create:
    case SYS_timer_settime:
    case SYS_timer_gettime:
    case SYS_timer_delete:
    case SYS_timerfd_create:
    case SYS_timerfd_settime:
    case SYS_timerfd_gettime:
        break;
    default:
        return false;
    }
    if (!deadlines_are_virtual())
        return false;
    scheduler_lock();
    *result = make(number, arguments);
    scheduler_unlock();
    return true;
}

bool turns_keep_timers(void)
{
    return scheduler.raw && deadlines_are_virtual();
}

void turns_hand_over_timers(bool is_exec)
{
    if (!scheduler.is_active)
        return;
    scheduler_lock();
    for (struct timer *timer = LIST_FIRST(&timers), *next; timer; timer = next) {
        next = LIST_NEXT(timer, link);
        bool outlasts = timer->kind == TIMER_DESCRIPTOR || (is_exec && timer->kind != POSIX_TIMER);
        if (outlasts && timer->deadline.heap)
            hand_over(timer);
    }
    scheduler_unlock();
}

void timers_end_thread(struct turn *turn)
{
    for (struct timer *timer = LIST_FIRST(&timers); timer; timer = LIST_NEXT(timer, link))
        if (timer->work == &turn->work) {
            deadline_clear(&timer->deadline);
            timer->heap = NULL;
            timer->work = NULL;
        }
}

void timers_forget(void)
{
    LIST_INIT(&timers);
}
