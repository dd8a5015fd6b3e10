/* SPDX-License-Identifier: MIT */
#include "trace/agent/turns_futex.h"

#include "trace/agent/hermetic_clock.h"
#include "trace/agent/turns_keeper.h"
#include "trace/agent/turns_wait.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    BUCKET_BITS = 12
};

enum argument {
    WORD,
    OPERATION,
    VALUE,
    TIMEOUT, /* or a second count */
    SECOND_WORD,
    THIRD_VALUE,
};

static struct turn_list buckets[1 << BUCKET_BITS];

void futexes_prepare(void)
{
    for (size_t i = 0; i < sizeof buckets / sizeof *buckets; i++)
        TAILQ_INIT(&buckets[i]);
}

static struct turn_list *bucket_of(uintptr_t address)
{
    return &buckets[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

/* Returns 0 if the word has that value, and else the error of a wait. */
static int64_t compare(uintptr_t address, uint32_t value)
{
    return scheduler_plain_call(
        SYS_futex, CALL_ARGUMENTS(address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, address, value));
}

/* Returns 0, or the error of a write. */
static int64_t operate(uintptr_t address, uint32_t operation)
{
    static uint32_t unwatched;
    return MIN(0, scheduler_plain_call(SYS_futex,
                                       CALL_ARGUMENTS((uintptr_t)&unwatched, FUTEX_WAKE_OP_PRIVATE,
                                                      0, 0, address, operation)));
}

/* Of a word that has just been read. pthread_join, for one, does not say that its own is. */
static bool is_private(uintptr_t address, uint64_t operation)
{
    const uint64_t present = UINT64_C(1) << 63, file_or_shared = UINT64_C(1) << 61;
    if (operation & FUTEX_PRIVATE_FLAG)
        return true;
    uint64_t entry = 0;
    int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (map < 0)
        return false;
    off_t place = (off_t)(address / (uintptr_t)getpagesize() * sizeof entry);
    bool is_read = pread(map, &entry, sizeof entry, place) == sizeof entry;
    close(map);
    return is_read && (entry & (present | file_or_shared)) == present;
}

/* With the lock. Wakes up to `count`, under one post; or if `to` is set, moves them there. */
static int take_waiters(uintptr_t address, uint32_t bitset, int count, uintptr_t to, uint64_t *post)
{
    int taken = 0;
    for (struct turn *turn = TAILQ_FIRST(bucket_of(address)), *next; turn && taken < count;
         turn = next) {
        next = TAILQ_NEXT(turn, queue_link);
        if (turn->wait->futex != address || !(turn->wait->bitset & bitset))
            continue;
        taken++;
        if (!to) {
            *post = *post ? *post : scheduler_post();
            wait_end(turn, *post);
        } else if (to != address) {
            turn->wait->futex = to;
            wait_move(turn, bucket_of(to));
        }
    }
    return taken;
}

static bool kernel_may_have_waiters(uint64_t operation)
{
    return !(operation & FUTEX_PRIVATE_FLAG) || scheduler.outside_count;
}

static int64_t wake(uintptr_t address, uint64_t operation, int count, uint32_t bitset)
{
    uint64_t post = 0;
    count = MAX(count, 1);
    scheduler_lock();
    int woken = take_waiters(address, bitset, count, 0, &post);
    scheduler_unlock();
    if (woken == count || !kernel_may_have_waiters(operation))
        return woken;
    int64_t more = scheduler_plain_call(
        SYS_futex, CALL_ARGUMENTS(address, FUTEX_WAKE_BITSET | (operation & FUTEX_PRIVATE_FLAG),
                                  (uint64_t)(count - woken), 0, 0, bitset));
    return more < 0 && woken ? woken : woken + more;
}

void turns_wake(uintptr_t address, int count)
{
    if (scheduler.is_active)
        wake(address, 0, count, FUTEX_BITSET_MATCH_ANY);
    else
        scheduler_plain_call(SYS_futex, CALL_ARGUMENTS(address, FUTEX_WAKE, (uint64_t)count));
}

bool futex_clear(uintptr_t address)
{
    return operate(address, FUTEX_OP(FUTEX_OP_SET, 0, FUTEX_OP_CMP_EQ, 0)) == 0;
}

void futex_wake_joiner(uintptr_t address, uint64_t post)
{
    if (!take_waiters(address, FUTEX_BITSET_MATCH_ANY, 1, 0, &post))
        syscall(SYS_futex, address, FUTEX_WAKE, 1);
}

static clockid_t clock_of(const uint64_t a[6])
{
    return a[OPERATION] & FUTEX_CLOCK_REALTIME ||
                   ((int)a[OPERATION] & FUTEX_CMD_MASK) == FUTEX_LOCK_PI
               ? CLOCK_REALTIME
               : CLOCK_MONOTONIC;
}

static bool is_relative(const uint64_t a[6])
{
    return ((int)a[OPERATION] & FUTEX_CMD_MASK) == FUTEX_WAIT;
}

static bool read_deadline(const uint64_t a[6], int64_t *deadline)
{
    int64_t time = a[TIMEOUT] ? time_read(a[TIMEOUT], 1) : NEVER;
    *deadline = is_relative(a) ? deadline_after(time) : deadline_at(clock_of(a), time);
    return time >= 0;
}

/* The kernel knows only the real clock. */
static int64_t wait_outside(const uint64_t a[6], int64_t deadline)
{
    if (deadline == NEVER || !deadlines_are_virtual())
        return call_outside(SYS_futex, a);
    struct timespec end = {0};
    if (!is_relative(a))
        clock_gettime(clock_of(a), &end);
    end = time_as_timespec(end.tv_sec * SECOND + end.tv_nsec + MAX(deadline - deadlines_now(), 0));
    int64_t result =
        call_outside(SYS_futex, CALL_ARGUMENTS(a[0], a[1], a[2], (uintptr_t)&end, a[4], a[5]));
    if (result == -ETIMEDOUT)
        clock_skip_to(deadline);
    return result;
}

static int64_t sleep_on(uintptr_t address, uint32_t bitset, int64_t deadline)
{
    return wait_for(&(struct wait){.deadline = deadline,
                                   .restarts = deadline == NEVER,
                                   .futex_queue = bucket_of(address),
                                   .futex = address,
                                   .bitset = bitset});
}

static int64_t wait_on(const uint64_t a[6], uint32_t bitset)
{
    int64_t deadline;
    if (!read_deadline(a, &deadline) || !bitset)
        return call_with_turn(SYS_futex, a);
    int64_t difference = compare(a[WORD], (uint32_t)a[VALUE]);
    if (difference < 0)
        return difference;
    return is_private(a[WORD], a[OPERATION]) ? sleep_on(a[WORD], bitset, deadline)
                                             : wait_outside(a, deadline);
}

/* The kernel checks the call, and does its part for any waiters of its own. */
static int64_t requeue(const uint64_t a[6])
{
    int64_t result = scheduler_plain_call(SYS_futex, a);
    if (result < 0)
        return result;
    uintptr_t to = is_private(a[SECOND_WORD], a[OPERATION]) ? a[SECOND_WORD] : 0;
    uint64_t post = 0;
    scheduler_lock();
    result += take_waiters(a[WORD], FUTEX_BITSET_MATCH_ANY, (int)a[VALUE], 0, &post);
    result += take_waiters(a[WORD], FUTEX_BITSET_MATCH_ANY, (int)a[TIMEOUT], to, &post);
    scheduler_unlock();
    return result;
}

static bool passes_test(int32_t value, uint32_t operation)
{
    int32_t operand = (int32_t)(operation << 20) >> 20;
    switch (operation >> 24 & 15) {
    case FUTEX_OP_CMP_EQ:
        return value == operand;
    case FUTEX_OP_CMP_NE:
        return value != operand;
    case FUTEX_OP_CMP_LT:
        return value < operand;
    case FUTEX_OP_CMP_LE:
        return value <= operand;
    case FUTEX_OP_CMP_GT:
        return value > operand;
    default:
        return value >= operand;
    }
}

static int64_t wake_and_operate(const uint64_t a[6])
{
    int64_t result = compare(a[SECOND_WORD], 0);
    if (result < 0 && result != -EAGAIN)
        return result;
    int32_t former = *(const int32_t *)host_pointer(a[SECOND_WORD]);
    result = scheduler_plain_call(SYS_futex, a);
    if (result < 0)
        return result;
    uint64_t post = 0;
    scheduler_lock();
    result += take_waiters(a[WORD], FUTEX_BITSET_MATCH_ANY, MAX((int)a[VALUE], 1), 0, &post);
    if (passes_test(former, (uint32_t)a[THIRD_VALUE]))
        result +=
            take_waiters(a[SECOND_WORD], FUTEX_BITSET_MATCH_ANY, MAX((int)a[TIMEOUT], 1), 0, &post);
    scheduler_unlock();
    return result;
}

static bool is_own_lock(const uint64_t a[6])
{
    return operate(a[WORD], FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) == 0 &&
           is_private(a[WORD], a[OPERATION]);
}

/* No priority is inherited, as turns heed none. */
static int64_t lock_inheriting(const uint64_t a[6])
{
    int64_t deadline;
    if (!read_deadline(a, &deadline))
        return call_with_turn(SYS_futex, a);
    if (!is_own_lock(a))
        return wait_outside(a, deadline);
    uint32_t *word = host_pointer(a[WORD]), own = (uint32_t)scheduler_own()->id;
    for (uint32_t owner; (owner = *word & FUTEX_TID_MASK);) {
        if (owner == own)
            return -EDEADLK;
        if (((int)a[OPERATION] & FUTEX_CMD_MASK) == FUTEX_TRYLOCK_PI)
            return -EAGAIN;
        *word |= FUTEX_WAITERS;
        int64_t outcome = sleep_on(a[WORD], FUTEX_BITSET_MATCH_ANY, deadline);
        if (outcome < 0)
            return outcome == -EINTR ? -TURNS_RESTART : outcome;
    }
    *word |= own;
    return 0;
}

/* Every waiter wakes, and those that lose mark the word again. */
static int64_t unlock_inheriting(const uint64_t a[6])
{
    if (!is_own_lock(a))
        return scheduler_plain_call(SYS_futex, a);
    uint32_t *word = host_pointer(a[WORD]);
    if ((*word & FUTEX_TID_MASK) != (uint32_t)scheduler_own()->id)
        return -EPERM;
    *word = 0;
    wake(a[WORD], a[OPERATION], INT_MAX, FUTEX_BITSET_MATCH_ANY);
    return 0;
}

int64_t futex_call(const uint64_t a[6])
{
    if (a[WORD] % sizeof(uint32_t))
        return -EINVAL;
    uint32_t bitset = (uint32_t)a[THIRD_VALUE];
    switch ((int)a[OPERATION] & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
        return wait_on(a, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAIT_BITSET:
        return wait_on(a, bitset);
    case FUTEX_WAKE:
        return wake(a[WORD], a[OPERATION], (int)a[VALUE], FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
        return bitset ? wake(a[WORD], a[OPERATION], (int)a[VALUE], bitset) : -EINVAL;
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
        return requeue(a);
    case FUTEX_WAKE_OP:
        return wake_and_operate(a);
    case FUTEX_TRYLOCK_PI:
        return lock_inheriting(CALL_ARGUMENTS(a[WORD], a[OPERATION]));
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
        return lock_inheriting(a);
    case FUTEX_UNLOCK_PI:
        return unlock_inheriting(a);
    default:
        return -ENOSYS; /* also for requeueing onto a lock, which no current C library does */
    }
}
