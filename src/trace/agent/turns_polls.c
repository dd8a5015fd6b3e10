/* SPDX-License-Identifier: MIT */
#include "trace/agent/turns_polls.h"

#include "trace/agent/turns_keeper.h"
#include "trace/agent/turns_wait.h"
#include "trace/calls/guest_memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    SETS = 3,
    MAX_SELECTED = 1 << 20,
};

static const struct form {
    int number;
    enum {
        POLL,
        SELECT,
        EPOLL
    } family;
    uint8_t timeout, mask; /* arguments; a mask of 0 is none */
    int64_t unit;          /* milliseconds are an integer, and the others are pointed to */
} forms[] = {
#ifdef SYS_poll
    {SYS_poll, POLL, 2, 0, MILLISECOND},
    {SYS_select, SELECT, 4, 0, MICROSECOND},
    {SYS_epoll_wait, EPOLL, 3, 0, MILLISECOND},
#endif
    {SYS_ppoll, POLL, 2, 3, 1},
    {SYS_pselect6, SELECT, 4, 5, 1},
    {SYS_epoll_pwait, EPOLL, 3, 4, MILLISECOND},
    {SYS_epoll_pwait2, EPOLL, 3, 4, 1},
};

struct attempt {
    const struct form *form;
    const uint64_t *arguments;
    struct wait wait;
    uint8_t *sets; /* select's, which it overwrites */
    size_t set_bytes;
};

static int64_t length_of(const struct form *form, uint64_t timeout)
{
    if (form->unit == MILLISECOND)
        return (int)timeout < 0 ? NEVER : (int)timeout * MILLISECOND;
    return timeout ? time_read(timeout, form->unit) : NEVER;
}

static bool keep_sets(struct attempt *attempt)
{
    unsigned bits = (unsigned)attempt->arguments[0];
    attempt->set_bytes = (bits + 63) / 64 * sizeof(uint64_t);
    attempt->sets = bits <= MAX_SELECTED ? calloc(SETS, attempt->set_bytes + 1) : NULL;
    for (size_t i = 0; attempt->sets && i < SETS; i++) {
        const char *set = host_pointer(attempt->arguments[1 + i]);
        if (set && !guest_has(set, attempt->set_bytes))
            return false;
        if (set)
            memcpy(attempt->sets + i * attempt->set_bytes, set, attempt->set_bytes);
    }
    return attempt->sets != NULL;
}

static void restore_sets(const struct attempt *attempt)
{
    for (size_t i = 0; attempt->sets && i < SETS; i++)
        if (attempt->arguments[1 + i])
            memcpy(host_pointer(attempt->arguments[1 + i]), attempt->sets + i * attempt->set_bytes,
                   attempt->set_bytes);
}

/* poll tells of a hang-up even where select would not. */
static size_t list_selected(const struct attempt *attempt, struct pollfd *descriptors)
{
    static const short events[SETS] = {POLLIN, POLLOUT, POLLPRI};
    size_t count = 0;
    for (int number = 0; number < (int)attempt->arguments[0]; number++) {
        struct pollfd each = {.fd = number};
        for (size_t i = 0; i < SETS; i++)
            if (attempt->sets[i * attempt->set_bytes + (size_t)number / 8] >> number % 8 & 1)
                each.events = (short)(each.events | events[i]);
        if (each.events & POLLIN ||
            (each.events && (poll(&each, 1, 0) <= 0 || each.revents & each.events)))
            descriptors[count++] = each;
    }
    return count;
}

/* Once the call has been made, which shows that its pointers are sound. */
static bool describe_wait(struct attempt *attempt)
{
    const uint64_t *a = attempt->arguments;
    const struct form *form = attempt->form;
    struct wait *wait = &attempt->wait;
    wait->mask = form->mask ? host_pointer(a[form->mask]) : NULL;
    if (wait->mask && form->family == SELECT)
        wait->mask = host_pointer(*wait->mask);
    size_t count = form->family == EPOLL ? 1 : (unsigned)a[form->family == POLL];
    wait->descriptors = calloc(count + 1, sizeof *wait->descriptors);
    if (!wait->descriptors)
        return false;
    if (form->family == SELECT)
        count = list_selected(attempt, wait->descriptors);
    else if (form->family == EPOLL)
        *wait->descriptors = (struct pollfd){.fd = (int)a[0], .events = POLLIN};
    else if (count)
        memcpy(wait->descriptors, host_pointer(a[0]), count * sizeof *wait->descriptors);
    wait->descriptor_count = count;
    return true;
}

static int64_t try_once(const struct attempt *attempt)
{
    struct timespec zero = {0};
    uint64_t arguments[6];
    memcpy(arguments, attempt->arguments, sizeof arguments);
    arguments[attempt->form->timeout] = attempt->form->unit == MILLISECOND ? 0 : (uintptr_t)&zero;
    return scheduler_plain_call(attempt->form->number, arguments);
}

static int64_t try_until_ready(struct attempt *attempt)
{
    if (scheduler.raw(SYS_getpid, CALL_ARGUMENTS(0)) == -TURNS_RESTART)
        return -TURNS_RESTART;
    int64_t result = try_once(attempt), outcome = 0;
    if (!result && !describe_wait(attempt))
        return -ENOMEM;
    while (!result && outcome != -ETIMEDOUT) {
        restore_sets(attempt);
        outcome = wait_for(&attempt->wait);
        result = outcome && outcome != -ETIMEDOUT ? outcome : try_once(attempt);
    }
    return result;
}

static int64_t make(const struct form *form, const uint64_t arguments[6])
{
    uint64_t timeout = arguments[form->timeout];
    int64_t length = length_of(form, timeout);
    if (length == 0)
        return call_with_turn(form->number, arguments);
    struct attempt attempt = {form, arguments, .wait.deadline = deadline_after(length)};
    bool is_understood = length > 0 && (form->family != SELECT || keep_sets(&attempt));
    int64_t result =
        is_understood ? try_until_ready(&attempt) : call_outside(form->number, arguments);
    if (is_understood && attempt.wait.deadline != NEVER && form->unit != MILLISECOND &&
        form->family != EPOLL)
        time_write(timeout, attempt.wait.deadline - deadlines_now(), form->unit);
    free(attempt.sets);
    free(attempt.wait.descriptors);
    return result;
}

bool polls_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    for (const struct form *form = forms; form < forms + sizeof forms / sizeof *forms; form++)
        if (form->number == number) {
            *result = make(form, arguments);
            return true;
        }
    return false;
}
