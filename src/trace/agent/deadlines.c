/* SPDX-License-Identifier: MIT */
#include "trace/agent/deadlines.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/hermetic_clock.h"
#include "trace/agent/host.h"
#include "trace/calls/guest_memory.h"

#include <sys/param.h>
#include <sys/syscall.h>

/* Two such times can be added. */
#define MAX_SECONDS (INT64_C(1) << 32)

struct heap deadlines;

static LIST_HEAD(, deadline) pending; /* what that heap holds */
static int64_t idled, idled_at_check;

bool deadlines_are_virtual(void)
{
    return host.settings.has_origin && hermetic_knows_calls();
}

static int64_t read_real(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t deadlines_real_now(void)
{
    return read_real(CLOCK_MONOTONIC);
}

int64_t deadlines_now(void)
{
    return deadlines_are_virtual() ? (int64_t)clock_elapsed() : deadlines_real_now();
}

int64_t deadline_after(int64_t length)
{
    return length >= MAX_SECONDS * SECOND ? NEVER : deadlines_now() + length;
}

int64_t deadline_at(clockid_t clock, int64_t reading)
{
    if (reading >= MAX_SECONDS * SECOND)
        return NEVER;
    if (deadlines_are_virtual())
        return reading - clock_origin(clock);
    return clock == CLOCK_MONOTONIC ? reading : deadline_after(reading - read_real(clock));
}

void deadline_set(struct deadline *deadline, struct heap *heap, int64_t time)
{
    deadline_clear(deadline);
    if (time == NEVER)
        return;
    deadline->heap = heap;
    heap_add(heap, &deadline->node, time);
    if (heap != &deadlines)
        return;
    deadline->max_idled = idled + time - deadlines_now();
    LIST_INSERT_HEAD(&pending, deadline, link);
}

void deadline_clear(struct deadline *deadline)
{
    if (deadline->heap == &deadlines)
        LIST_REMOVE(deadline, link);
    if (deadline->heap)
        heap_remove(deadline->heap, &deadline->node);
    deadline->heap = NULL;
}

void deadlines_expire(struct heap *heap, int64_t now)
{
    while (deadlines_first(heap) <= now) {
        struct deadline *deadline = (struct deadline *)heap->min;
        deadline_clear(deadline);
        deadline->expire(deadline);
    }
}

void deadlines_note_idle(int64_t length)
{
    idled += length;
    if (!deadlines_are_virtual() || idled - idled_at_check < MILLISECOND)
        return;
    idled_at_check = idled;
    for (struct deadline *each = LIST_FIRST(&pending); each; each = LIST_NEXT(each, link))
        if (each->max_idled <= idled)
            clock_skip_to(each->node.key);
}

void deadlines_forget(void)
{
    deadlines = (struct heap){0};
    LIST_INIT(&pending);
}

int64_t time_read(uint64_t address, int64_t unit)
{
    const struct timespec *time = host_pointer(address);
    if (!guest_has((const char *)time, sizeof *time) || time->tv_sec < 0 || time->tv_nsec < 0 ||
        time->tv_nsec >= SECOND / unit)
        return -1;
    return MIN(time->tv_sec, MAX_SECONDS) * SECOND + time->tv_nsec * unit;
}

bool time_write(uint64_t address, int64_t time, int64_t unit)
{
    if (syscall(SYS_clock_gettime, CLOCK_MONOTONIC, address) != 0)
        return false;
    time = MAX(time, 0);
    *(struct timespec *)host_pointer(address) =
        (struct timespec){time / SECOND, time % SECOND / unit};
    return true;
}
