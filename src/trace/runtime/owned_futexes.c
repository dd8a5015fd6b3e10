#include "trace/runtime/owned_futexes.h"

#include "trace/agent/turns.h"
#include "trace/format/id_map.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NULL if it cannot be written. The kernel finds out, by setting no bit of it. */
static _Atomic uint32_t *word_at(uint64_t address)
{
    static uint32_t unwatched;
    int64_t result = KERNEL_CALL(SYS_futex, (uintptr_t)&unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0,
                                 address, FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_LT, 0));
    return result < 0 ? NULL : as_pointer(address);
}

/* A zombie has no working directory. */
static bool is_alive(uint32_t owner)
{
    char link[64], target;
    (void)snprintf(link, sizeof link, "/proc/%d/cwd", ids_real((int32_t)owner));
    return readlink(link, &target, 1) >= 0 || errno != ENOENT;
}

/* SIGKILL gives an owner no time to release its locks, so their waiters look now and then. It
 * returns 0 if the word is to be read again. No wait is private, as a release cannot tell which is.
 */
static int64_t await_owner(_Atomic uint32_t *word, uint32_t value, clockid_t clock,
                           uint64_t deadline)
{
    struct timespec end, look;
    if (deadline && !copy_from_guest(&end, deadline, sizeof end))
        return -EFAULT;
    if (!is_alive(value & FUTEX_TID_MASK)) {
        atomic_compare_exchange_strong(word, &value, FUTEX_WAITERS | FUTEX_OWNER_DIED);
        return 0;
    }
    turns_read_clock(clock, &look);
    look.tv_sec++;
    bool is_last = deadline && end.tv_sec <= look.tv_sec;
    uint64_t wait = FUTEX_WAIT_BITSET | (clock == CLOCK_REALTIME ? FUTEX_CLOCK_REALTIME : 0);
    int64_t result = kernel_wait(SYS_futex, (const uint64_t[6]){(uintptr_t)word, wait, value,
                                                                (uintptr_t)(is_last ? &end : &look),
                                                                0, UINT32_MAX});
    return result == -EAGAIN || (result == -ETIMEDOUT && !is_last) ? 0 : result;
}

static clockid_t clock_of(int operation)
{
    return (operation & FUTEX_CMD_MASK) == FUTEX_LOCK_PI || operation & FUTEX_CLOCK_REALTIME
               ? CLOCK_REALTIME
               : CLOCK_MONOTONIC;
}

static int64_t lock(_Atomic uint32_t *word, int operation, uint64_t deadline)
{
    uint32_t self = (uint32_t)ids_shown(gettid());
    for (;;) {
        uint32_t value = *word, owner = value & FUTEX_TID_MASK;
        if (owner == self)
            return -EDEADLK;
        if (owner && (operation & FUTEX_CMD_MASK) == FUTEX_TRYLOCK_PI && is_alive(owner))
            return -EAGAIN;
        uint32_t next = value | (owner ? FUTEX_WAITERS : self);
        if (!atomic_compare_exchange_strong(word, &value, next))
            continue;
        if (!owner)
            return 0;
        int64_t result = await_owner(word, next, clock_of(operation), deadline);
        if (result < 0)
            return result == -EINTR ? -KERNEL_RESTART : result;
    }
}

/* Every waiter wakes, and those that lose mark the word again. */
static int64_t unlock(_Atomic uint32_t *word)
{
    if ((*word & FUTEX_TID_MASK) != (uint32_t)ids_shown(gettid()))
        return -EPERM;
    *word = 0;
    turns_wake((uintptr_t)word, INT_MAX);
    return 0;
}

/* As libc waits for a robust lock: shared, and on the ID of a thread with the mark of waiters. */
static bool awaits_robust_lock(const uint64_t arguments[6])
{
    int operation = (int)arguments[1] & ~FUTEX_CLOCK_REALTIME;
    uint32_t value = (uint32_t)arguments[2];
    return (operation == FUTEX_WAIT_BITSET || (operation == FUTEX_WAIT && !arguments[3])) &&
           value & FUTEX_WAITERS && (value & FUTEX_TID_MASK) >= SHOWN_ID_START &&
           ids_is_of_run(ids_real((int32_t)(value & FUTEX_TID_MASK)));
}

bool owned_futexes_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    int operation = (int)arguments[1], command = operation & FUTEX_CMD_MASK;
    if (number != SYS_futex || !ids_are_fixed())
        return false;
    if (command == FUTEX_WAIT_REQUEUE_PI || command == FUTEX_CMP_REQUEUE_PI) {
        *result = -ENOSYS;
        return true;
    }
    bool locks =
        command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 || command == FUTEX_TRYLOCK_PI;
    if (!locks && command != FUTEX_UNLOCK_PI && !awaits_robust_lock(arguments))
        return false;
    _Atomic uint32_t *word = word_at(arguments[0]);
    if (!word)
        return false; /* the kernel has the error */
    if (locks)
        *result = lock(word, operation, command == FUTEX_TRYLOCK_PI ? 0 : arguments[3]);
    else if (command == FUTEX_UNLOCK_PI)
        *result = unlock(word);
    else
        *result = await_owner(word, (uint32_t)arguments[2], clock_of(operation), arguments[3]);
    return true;
}
