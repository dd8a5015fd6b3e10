/* SPDX-License-Identifier: MIT */
#include "trace/agent/turns_keeper.h"

#include "trace/agent/hermetic_clock.h"
#include "trace/agent/turns_wait.h"
#include "trace/agent/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TICK (10 * MILLISECOND)

enum {
    USUAL_TICKS = 2,
    PATIENT_TICKS = 200,
};

static _Atomic uint32_t bell;

/* Of the call that the thread with the turn is in, or 0. Whoever clears it has the turn. */
static _Atomic uint64_t call_number;
static _Atomic unsigned allowed_ticks;

static int64_t call_for(unsigned ticks, int64_t number, const uint64_t arguments[6])
{
    static uint64_t calls;
    uint64_t own = ++calls;
    scheduler_note_call();
    allowed_ticks = ticks;
    call_number = own;
    int64_t result = scheduler.raw(number, arguments);
    if (!atomic_compare_exchange_strong(&call_number, &own, 0)) {
        turns_return();
        scheduler_put(CALL_BLOCK);
    }
    return result;
}

int64_t call_with_turn(int64_t number, const uint64_t arguments[6])
{
    return call_for(USUAL_TICKS, number, arguments);
}

int64_t call_patiently(int64_t number, const uint64_t arguments[6])
{
    return call_for(PATIENT_TICKS, number, arguments);
}

int64_t call_outside(int64_t number, const uint64_t arguments[6])
{
    turns_leave();
    int64_t result = scheduler.raw(number, arguments);
    turns_return();
    return result;
}

/* A thread that waits for a disk or for a core will go on by itself. */
static bool is_asleep(pid_t id, bool if_unknown)
{
    char text[128];
    (void)snprintf(text, sizeof text, "/proc/self/task/%d/stat", id);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return if_unknown;
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    text[MAX(size, 0)] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end ? !strncmp(name_end, ") S", 3) : if_unknown;
}

/* Without the lock. */
static bool nap(uint32_t rung, int64_t length)
{
    struct timespec time = time_as_timespec(length);
    return syscall(SYS_futex, &bell, FUTEX_WAIT_PRIVATE, rung, &time) != 0 && errno == ETIMEDOUT;
}

static void watch_holder(void)
{
    static uint64_t watched;
    static unsigned ticks;
    uint32_t rung = bell;
    scheduler_unlock();
    bool has_ticked = nap(rung, TICK);
    scheduler_lock();
    uint64_t call = call_number;
    ticks = call == watched ? ticks + has_ticked : 0;
    watched = call;
    if (!call || ticks < allowed_ticks ||
        !is_asleep(scheduler.current->id, ticks >= PATIENT_TICKS) ||
        !atomic_compare_exchange_strong(&call_number, &call, 0))
        return;
    scheduler.current->state = TURN_OUTSIDE;
    scheduler.outside_count++;
    scheduler_pass();
}

/* No bell ends a poll, so it is kept short while a thread may come back and wait for more. */
static void sleep_idly(int64_t end)
{
    static struct pollfd *descriptors;
    static size_t capacity;
    size_t count = wait_list_descriptors(&descriptors, &capacity);
    int64_t now = deadlines_real_now(), length = MIN(end - now, TICK);
    if (count && scheduler.outside_count)
        length = MIN(length, 100 * MICROSECOND + (now - scheduler.idle_since) / 8);
    struct timespec time = time_as_timespec(MAX(length, 0));
    uint32_t rung = bell;
    scheduler_unlock();
    if (length > 0 && (!count || ppoll(descriptors, count, &time, NULL) < 0))
        nap(rung, count ? MIN(length, MILLISECOND) : length);
    scheduler_lock();
}

static void idle(void)
{
    uint64_t switches = scheduler.switches;
    int64_t due = deadlines_first(&deadlines), end = due;
    if (due != NEVER && deadlines_are_virtual())
        end = scheduler.idle_since + due - deadlines_now();
    sleep_idly(end);
    if (scheduler.switches == switches)
        wait_check_descriptors(CAUSE_OUTSIDE);
    if (scheduler.switches != switches || deadlines_real_now() < end)
        return;
    if (deadlines_are_virtual())
        clock_skip_to(due);
    deadlines_expire(&deadlines, deadlines_now());
    scheduler_pass();
}

static void *keep(void *unused)
{
    prctl(PR_SET_TIMERSLACK, 1);
    for (;;) {
        scheduler_lock();
        if (scheduler.current)
            watch_holder();
        else
            idle();
        scheduler_unlock();
    }
    return unused;
}

bool keeper_start(void)
{
    call_number = 0;
    return start_own_thread(keep);
}

void keeper_ring(void)
{
    if (!deadlines.min && !wait_has_descriptors())
        return;
    bell++;
    syscall(SYS_futex, &bell, FUTEX_WAKE_PRIVATE, 1);
}
