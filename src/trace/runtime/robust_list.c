#include "trace/runtime/robust_list.h"

#include "trace/agent/turns.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>

int64_t robust_list_set(const uint64_t arguments[6])
{
    int64_t result = kernel_call(SYS_set_robust_list, arguments);
    if (result == 0)
        self.robust_list = arguments[0];
    return result;
}

/* An entry's lowest bit marks a lock that inherits priority. */
static void release(uint64_t entry, long futex_offset, pid_t owner)
{
    uint64_t address = (entry & ~UINT64_C(1)) + (uint64_t)futex_offset;
    uint32_t value;
    if (address % sizeof value || !copy_from_guest(&value, address, sizeof value) ||
        (value & FUTEX_TID_MASK) != (uint32_t)owner)
        return;
    _Atomic uint32_t *word = (_Atomic uint32_t *)address;
    while (!atomic_compare_exchange_weak(word, &value, (value & FUTEX_WAITERS) | FUTEX_OWNER_DIED))
        continue;
    if (value & FUTEX_WAITERS)
        turns_wake(address, entry & 1 ? INT_MAX : 1);
}

static void release_all(const struct thread *thread)
{
    struct robust_list_head head;
    if (!thread->robust_list || !copy_from_guest(&head, thread->robust_list, sizeof head))
        return;
    uint64_t entry = (uintptr_t)head.list.next, next;
    for (unsigned i = 0; i < ROBUST_LIST_LIMIT && entry != thread->robust_list &&
                         copy_from_guest(&next, entry & ~UINT64_C(1), sizeof next);
         i++, entry = next)
        release(entry, head.futex_offset, ids_shown(thread->id));
    if (head.list_op_pending)
        release((uintptr_t)head.list_op_pending, head.futex_offset, ids_shown(thread->id));
}

void robust_list_release(void)
{
    release_all(&self);
    /* The program may free the list as soon as it has joined the thread. */
    KERNEL_CALL(SYS_set_robust_list, 0, sizeof(struct robust_list_head));
}

void robust_list_release_process(void)
{
    for (const struct thread *thread = threads; thread && ids_are_fixed(); thread = thread->next)
        release_all(thread);
}
