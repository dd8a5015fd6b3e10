#include "trace/runtime/owned_futexes.h"

#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NULL if it cannot be written. The kernel finds out, by setting no bit of it. */
static _Atomic uint32_t *word_at(uint64_t address)
{
    static uint32_t unwatched;
    int64_t result = KERNEL_CALL(SYS_futex, (uintptr_t)&unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0,
                                 address, FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_LT, 0));
    return result < 0 ? NULL : as_pointer(address);
}

static int64_t lock(_Atomic uint32_t *word, int operation, uint64_t deadline)
{
    int command = operation & FUTEX_CMD_MASK;
    uint32_t self = (uint32_t)ids_shown(gettid());
    bool is_calendar = command == FUTEX_LOCK_PI || operation & FUTEX_CLOCK_REALTIME;
    /* Never private, as the owner's death wakes them without knowing which they are. */
    uint64_t wait = FUTEX_WAIT_BITSET | (is_calendar ? FUTEX_CLOCK_REALTIME : 0);
    for (;;) {
        uint32_t value = *word, owner = value & FUTEX_TID_MASK;
        if (owner == self)
            return -EDEADLK;
        if (owner && command == FUTEX_TRYLOCK_PI)
            return -EAGAIN;
        uint32_t next = owner ? value | FUTEX_WAITERS : (value & FUTEX_OWNER_DIED) | self;
        if (!atomic_compare_exchange_strong(word, &value, next))
            continue;
        if (!owner)
            return 0;
        if (kill(ids_real((int32_t)owner), 0) != 0 && errno == ESRCH && *word == next)
            return -ESRCH;
        int64_t result = kernel_wait(SYS_futex, (const uint64_t[6]){(uintptr_t)word, wait, next,
                                                                    deadline, 0,
                                                                    FUTEX_BITSET_MATCH_ANY});
        if (result < 0 && result != -EAGAIN)
            return result == -EINTR ? -KERNEL_RESTART : result;
    }
}

/* Every waiter wakes, and those that lose mark the word again. */
static int64_t unlock(_Atomic uint32_t *word)
{
    if ((*word & FUTEX_TID_MASK) != (uint32_t)ids_shown(gettid()))
        return -EPERM;
    *word = 0;
    KERNEL_CALL(SYS_futex, (uintptr_t)word, FUTEX_WAKE, INT_MAX);
    return 0;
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
    if (command != FUTEX_LOCK_PI && command != FUTEX_LOCK_PI2 && command != FUTEX_TRYLOCK_PI &&
        command != FUTEX_UNLOCK_PI)
        return false;
    _Atomic uint32_t *word = word_at(arguments[0]);
    *result = !word                        ? (arguments[0] % sizeof *word ? -EINVAL : -EFAULT)
              : command == FUTEX_UNLOCK_PI ? unlock(word)
                                           : lock(word, operation, arguments[3]);
    return true;
}

/* The low bit of a link marks a futex that inherits priority. */
static uint64_t entry_of(const struct robust_list *link)
{
    return (uintptr_t)link & ~UINT64_C(1);
}

static void abandon(uint64_t address, int32_t owner)
{
    _Atomic uint32_t *word = word_at(address);
    if (!word)
        return;
    uint32_t value = *word;
    while ((value & FUTEX_TID_MASK) == (uint32_t)owner &&
           !atomic_compare_exchange_weak(word, &value, (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED))
        continue;
    KERNEL_CALL(SYS_futex, address, FUTEX_WAKE, INT_MAX);
}

void owned_futexes_abandon(uint64_t list, int32_t owner)
{
    struct robust_list_head head;
    if (!list || !copy_from_guest(&head, list, sizeof head))
        return;
    struct robust_list next = head.list;
    for (unsigned i = 0; i < ROBUST_LIST_LIMIT && entry_of(next.next) != list; i++) {
        uint64_t entry = entry_of(next.next);
        if (!copy_from_guest(&next, entry, sizeof next))
            break;
        abandon(entry + (uint64_t)head.futex_offset, owner);
    }
    if (head.list_op_pending)
        abandon(entry_of(head.list_op_pending) + (uint64_t)head.futex_offset, owner);
}
