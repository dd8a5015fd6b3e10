/* SPDX-License-Identifier: MIT */
#include "trace/calls/waits.h"

#include "trace/calls/links.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define FOREVER_SECONDS (UINT64_C(1) << 32)

enum clock_family {
    CALENDAR,
    ATOMIC_TIME,
    MONOTONIC,
    BOOT,
    FAMILIES
};

enum {
    KEPT_TIMERS = 4,
    LARGEST_SET_BITS = 1 << 16,
};

struct timer {
    bool is_set;
    int descriptor;
    int64_t due, interval; /* `due` is a value of `waited` */
};

/* As far as this knows, a thread's time passes only in waits, and its readings of a clock. */
static _Thread_local struct {
    int64_t waited;
    struct reading {
        int64_t time, waited; /* `time` is 0 until there is one */
    } readings[FAMILIES];
    struct timer alarm, timers[KEPT_TIMERS];
    unsigned next_timer;
} thread;

static _Atomic int64_t process_readings[FAMILIES];

/* FAMILIES for a clock of CPU time. */
static enum clock_family family_of(clockid_t clock)
{
    switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
        return CALENDAR;
    case CLOCK_TAI:
        return ATOMIC_TIME;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
        return MONOTONIC;
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM:
        return BOOT;
    default:
        return FAMILIES;
    }
}

static unsigned field_bytes(const struct call *call)
{
    return call->rule.traits & RULE_WIDE ? sizeof(uint64_t) : call->rules->word_bytes;
}

/* Of a timespec or a timeval; 0 if it is absent, bad or endless. One that the call has not used
 * must be checked. */
static int64_t read_time(const struct call *call, uint64_t address, bool is_checked)
{
    unsigned size = field_bytes(call);
    const char *fields = call_memory(call, address);
    if (!address || (is_checked && !guest_has(fields, 2 * size)))
        return 0;
    uint64_t seconds = guest_load(fields, size);
    uint32_t fraction = (uint32_t)guest_load(fields + size, size); /* the rest may be padding */
    if (seconds >= FOREVER_SECONDS || fraction >= SECOND)
        return 0;
    return (int64_t)seconds * SECOND +
           fraction * (call->rule.traits & RULE_MICRO ? MICROSECOND : 1);
}

static void note_reading(enum clock_family family, int64_t time)
{
    if (!time)
        return;
    thread.readings[family] = (struct reading){time, thread.waited};
    atomic_store_explicit(&process_readings[family], time, memory_order_relaxed);
}

/* 0 if the program has never been told the time. */
static int64_t time_until(enum clock_family family, int64_t deadline)
{
    if (family == FAMILIES)
        return 0;
    const struct reading *own = &thread.readings[family];
    int64_t now = own->time ? own->time + (thread.waited - own->waited) : process_readings[family];
    return now && deadline > now ? deadline - now : 0;
}

static void wait_for(struct call *call, int64_t length)
{
    call->record.waited = length > 0 ? (uint64_t)length : 0;
    thread.waited += (int64_t)call->record.waited;
}

static void wait_for_timer(struct call *call, struct timer *timer)
{
    wait_for(call, timer->due - thread.waited);
    timer->due += timer->interval;
    timer->is_set = timer->interval != 0;
}

static bool alarm_is_pending(void)
{
    struct itimerval left;
    return getitimer(ITIMER_REAL, &left) == 0 && timerisset(&left.it_value);
}

/* The descriptors in any of select's three sets. */
static uint64_t count_selected(const struct call *call)
{
    uint64_t size = call->rules->word_bytes, word_bits = 8 * size, count = 0;
    uint64_t bits = call_min((uint32_t)call->arguments[0], LARGEST_SET_BITS);
    uint64_t words = (bits + word_bits - 1) / word_bits, sets[3];
    for (unsigned i = 0; i < 3; i++) {
        uint64_t set = call->arguments[1 + i];
        sets[i] = set && words && guest_has(call_memory(call, set), words * size) ? set : 0;
    }
    for (uint64_t word = 0; word < words; word++, bits -= word_bits) {
        uint64_t any = 0;
        for (unsigned i = 0; i < 3; i++)
            any |= sets[i] ? call_word(call, sets[i], word) : 0;
        count += __builtin_popcountll(bits < word_bits ? any & ((UINT64_C(1) << bits) - 1) : any);
    }
    return count;
}

static int64_t read_timeout(const struct call *call)
{
    uint64_t given = call->arguments[call->rule.argument];
    return call->rule.traits & RULE_MILLI ? (int)given * MILLISECOND : read_time(call, given, true);
}

static void enter_futex(struct call *call)
{
    int operation = (int)call->arguments[1], command = operation & FUTEX_CMD_MASK;
    bool is_calendar = operation & FUTEX_CLOCK_REALTIME || command == FUTEX_LOCK_PI;
    if (command == FUTEX_WAIT)
        call->timeout = read_timeout(call);
    else if (command == FUTEX_WAIT_BITSET || command == FUTEX_WAIT_REQUEUE_PI ||
             command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
        call->timeout = time_until(is_calendar ? CALENDAR : MONOTONIC, read_timeout(call));
    else
        call->record.class = CALL_WAKE;
}

void waits_enter(struct call *call)
{
    enum call_form form = call->rule.form;
    if (form > FORM_PAUSE || form == FORM_REAP)
        return;
    if (form == FORM_FUTEX)
        enter_futex(call);
    else if (form != FORM_PAUSE)
        call->timeout = read_timeout(call);
    if (form == FORM_CLOCK_SLEEP && call->arguments[1] & TIMER_ABSTIME)
        call->timeout = time_until(family_of((clockid_t)call->arguments[0]), call->timeout);
    if (form == FORM_POLL)
        call->record.count = (uint32_t)call->arguments[1];
    if (form == FORM_SELECT)
        call->record.count = count_selected(call);
    if (thread.alarm.is_set && !thread.alarm.interval)
        thread.alarm.is_set = alarm_is_pending();
}

static bool has_expired(const struct call *call)
{
    if (call->rule.form == FORM_FUTEX)
        return call->error == call->rules->timed_out;
    return call->rule.form == FORM_TIMED_WAIT ? call->error == EAGAIN
                                              : !call->error && !call->result;
}

static void leave_wait(struct call *call)
{
    if (call->record.class == CALL_WAKE || call->rule.form == FORM_EPOLL)
        call->record.count = call->result;
    else if (call->error == EINVAL)
        call->record.count = 0;
    if (has_expired(call))
        wait_for(call, call->timeout);
    else if (call->error == EINTR && thread.alarm.is_set &&
             (thread.alarm.interval || !alarm_is_pending()))
        wait_for_timer(call, &thread.alarm);
}

/* From an itimerspec or an itimerval. */
static struct timer read_timer(const struct call *call, uint64_t address)
{
    int64_t value = address ? read_time(call, address + UINT64_C(2) * field_bytes(call), false) : 0;
    return (struct timer){value != 0, (int)call->arguments[0], thread.waited + value,
                          read_time(call, address, false)};
}

static struct timer *timer_of(int descriptor)
{
    for (struct timer *timer = thread.timers; timer < thread.timers + KEPT_TIMERS; timer++)
        if (timer->is_set && timer->descriptor == descriptor)
            return timer;
    return NULL;
}

static void set_timer_descriptor(const struct call *call)
{
    struct timer timer = read_timer(call, call->arguments[2]), *kept = timer_of(timer.descriptor);
    if (call->arguments[1] & TIMER_ABSTIME) {
        /* Its clock is not told here. The calendar is decades ahead of the others. */
        int64_t deadline = timer.due - thread.waited, calendar = process_readings[CALENDAR];
        enum clock_family family = deadline > SECOND * 1000 * 1000 * 1000 && calendar ? CALENDAR
                                   : process_readings[MONOTONIC]                      ? MONOTONIC
                                                                                      : BOOT;
        timer.due = thread.waited + time_until(family, deadline);
    }
    *(kept ? kept : &thread.timers[thread.next_timer++ % KEPT_TIMERS]) = timer;
}

void waits_follow_timers(struct call *call)
{
    struct timer *timer = call->error ? NULL : timer_of((int)call->arguments[0]);
    if (timer && call->record.class == CALL_CLOSE)
        timer->is_set = false;
    else if (timer && call->record.class == CALL_READ && call->record.file == FILE_EVENT)
        wait_for_timer(call, timer);
}

static void leave_get_clock(struct call *call)
{
    enum clock_family family = family_of((clockid_t)call->arguments[0]);
    if (family == FAMILIES)
        call->record.class = CALL_TRIVIAL; /* the vDSO passes these on to the kernel */
    else
        note_reading(family, read_time(call, call->arguments[1], false));
}

void waits_leave(struct call *call)
{
    enum call_form form = call->rule.form;
    if (form == FORM_REAP)
        links_leave_reaping(call);
    else if (form <= FORM_PAUSE)
        leave_wait(call);
    else if (call->error)
        return;
    else if (form == FORM_GET_CLOCK)
        leave_get_clock(call);
    else if (form == FORM_GET_TIME_OF_DAY)
        note_reading(CALENDAR, read_time(call, call->arguments[0], false));
    else if (form == FORM_GET_SECONDS)
        note_reading(CALENDAR, (int64_t)call->result * SECOND);
    else if (form == FORM_ALARM)
        thread.alarm = (struct timer){.is_set = (uint32_t)call->arguments[0] != 0,
                                      .due = thread.waited + (uint32_t)call->arguments[0] * SECOND};
    else if (form == FORM_INTERVAL_TIMER && (int)call->arguments[0] == ITIMER_REAL)
        thread.alarm = read_timer(call, call->arguments[1]);
    else if (form == FORM_TIMER_DESCRIPTOR)
        set_timer_descriptor(call);
}
