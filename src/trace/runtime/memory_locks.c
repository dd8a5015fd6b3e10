#include "trace/runtime/memory_locks.h"

#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/regions.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static int standing; /* the flags of the latest mlockall */

/* The stack is left out, as most of it would not yet be there. */
static int64_t lock(uint64_t start, uint64_t end, int flags)
{
    FOR_EACH_REGION (part, start, end) {
        if (!part.protection || layout_is_stack(part.start))
            continue;
        int64_t result = KERNEL_CALL(SYS_mlock2, part.start, part.end - part.start,
                                     flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
        if (result < 0)
            return result;
    }
    return 0;
}

bool memory_locks_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    int flags = (int)arguments[0];
    if (number == SYS_munlockall) {
        standing = 0;
        *result = KERNEL_CALL(number, 0);
        return true;
    }
    if (number != SYS_mlockall)
        return false;
    if (!(flags & (MCL_CURRENT | MCL_FUTURE)) || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
        *result = -EINVAL;
    else
        *result = flags & MCL_CURRENT ? lock(0, LAYOUT_END, flags) : 0;
    if (*result == 0)
        standing = flags;
    return true;
}

void memory_locks_note_mapped(uint64_t start, uint64_t end)
{
    if (standing & MCL_FUTURE)
        lock(start, end, standing);
}

void memory_locks_after_fork_in_child(void)
{
    standing = 0;
}
