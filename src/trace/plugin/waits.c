/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/waits.h"

#include "trace/agent/stream.h"
#include "trace/agent/turns.h"
#include "trace/plugin/hermetic_imports.h"
#include "trace/plugin/safe_syscall.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_ERROR = 4095,
    MASK_BYTES = 8, /* the kernel's sigset_t */
};

static safe_syscall *original;
static THREAD_LOCAL bool is_in_guest_call;
static THREAD_LOCAL const int *signal_pending; /* QEMU's flag, during a call that heeds it */
static THREAD_LOCAL int signal_caught;         /* stands in for it during the others */
static THREAD_LOCAL uintptr_t cleared_id;
static void (*qemu_handler)(int number, siginfo_t *info, void *context); /* it has only one */

void waits_set_in_call(bool is_in_call)
{
    is_in_guest_call = is_in_call;
    signal_caught = 0;
}

uintptr_t waits_cleared_id(void)
{
    return cleared_id;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    signal_caught = 1;
    qemu_handler(number, info, context);
}

int waits_sigaction(int number, const struct sigaction *action, struct sigaction *former)
{
    if (!action || !(action->sa_flags & SA_SIGINFO) || action->sa_handler == SIG_DFL ||
        action->sa_handler == SIG_IGN)
        return sigaction(number, action, former);
    struct sigaction own = *action;
    qemu_handler = action->sa_sigaction;
    own.sa_sigaction = on_signal;
    return sigaction(number, &own, former);
}

int64_t waits_raw_call(int64_t number, const uint64_t arguments[6])
{
    const long *given = (const long *)arguments;
    int former_errno = errno;
    long result = original(signal_pending ? signal_pending : &signal_caught, number, given[0],
                           given[1], given[2], given[3], given[4], given[5]);
    if (result == -1)
        result = -errno;
    errno = former_errno;
    return result;
}

static long call(long number, long a, long b, long c, long d, long e, long f)
{
    if (!is_in_guest_call)
        return signal_pending ? original(signal_pending, number, a, b, c, d, e, f)
                              : syscall(number, a, b, c, d, e, f);
    int64_t result = turns_call(number, (const uint64_t[]){a, b, c, d, e, f});
    if (result >= 0 || result < -MAX_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

static long call_unless_signalled(const int *pending, long number, long a, long b, long c, long d,
                                  long e, long f)
{
    signal_pending = pending;
    long result = call(number, a, b, c, d, e, f);
    signal_pending = NULL;
    return result;
}

/* QEMU's own futexes lie in its image. The only other that comes here is a thread's ID. */
static bool is_cleared_id(long address, long operation)
{
    Dl_info image;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return (int)operation == FUTEX_WAKE && !dladdr((void *)address, &image);
}

long waits_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_futex && is_in_guest_call && is_cleared_id(a, b)) {
        cleared_id = (uintptr_t)a;
        return 0;
    }
    if (number == SYS_rt_sigqueueinfo || number == SYS_rt_tgsigqueueinfo ||
        number == SYS_pidfd_send_signal)
        return call(number, a, b, c, d, e, f);
    return syscall(number, a, b, c, d, e, f);
}

/* For these QEMU calls libc, whose functions take the system calls' own arguments. */
/* clang-format off */
#define PLAIN_CALLS(X) \
    X(sched_yield) X(splice) X(tee) X(vmsplice) X(sendfile) X(setitimer) X(getitimer) \
    X(timer_settime) X(timer_gettime) X(timer_getoverrun) X(timer_delete) \
    X(timerfd_create) X(timerfd_settime) X(timerfd_gettime) X(dup) X(dup3)
/* clang-format on */

#define DEFINE_CALL(name)                                                                          \
    static long call_##name(long a, long b, long c, long d, long e, long f)                        \
    {                                                                                              \
        return call(SYS_##name, a, b, c, d, e, f);                                                 \
    }
PLAIN_CALLS(DEFINE_CALL)

static long call_timer_create(clockid_t clock, struct sigevent *event, intptr_t *timer)
{
    int id = 0;
    long result = call(SYS_timer_create, clock, (long)event, (long)&id, 0, 0, 0);
    if (result == 0)
        *timer = id;
    return result;
}

/* What is left is rounded to the nearest second, but never to none. */
static unsigned call_alarm(unsigned seconds)
{
    struct itimerval next = {.it_value.tv_sec = seconds}, former = {0};
    call(SYS_setitimer, ITIMER_REAL, (long)&next, (long)&former, 0, 0, 0);
    struct timeval left = former.it_value;
    return (unsigned)left.tv_sec + (left.tv_usec >= (left.tv_sec ? 500000 : 1));
}

/* Not every host has the system call. */
static long call_dup2(int original_descriptor, int copy)
{
    return original_descriptor == copy ? dup2(copy, copy)
                                       : call(SYS_dup3, original_descriptor, copy, 0, 0, 0, 0);
}

/* For the guest's `pause`. */
static long call_sigsuspend(const sigset_t *mask)
{
    return call(SYS_rt_sigsuspend, (long)mask, MASK_BYTES, 0, 0, 0, 0);
}

/* It waits for a FIFO's reader. */
static long call_creat(const char *path, mode_t mode)
{
    return call(SYS_openat, AT_FDCWD, (long)path, O_CREAT | O_WRONLY | O_TRUNC, mode, 0, 0);
}

bool waits_prepare(void)
{
#define IMPORT_CALL(name) IMPORT(#name, call_##name),
    static const struct import imports[] = {
        PLAIN_CALLS(IMPORT_CALL) IMPORT("sendfile64", call_sendfile),
        IMPORT("timer_create", call_timer_create),
        IMPORT("alarm", call_alarm),
        IMPORT("dup2", call_dup2),
        IMPORT("sigsuspend", call_sigsuspend),
        IMPORT("creat64", call_creat),
        IMPORT("syscall", waits_syscall),
        {0},
    };
    original = safe_syscall_divert(call_unless_signalled);
    return original && imports_replace(imports);
}
