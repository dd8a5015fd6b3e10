#include "trace/runtime/limits.h"

#include "trace/agent/host.h"
#include "trace/agent/stack_limit.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/regions.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>

static struct memory_limit space, data;

void limits_prepare(void)
{
    space = host.settings.space_limit;
    data = host.settings.data_limit;
}

void limits_hand_on(struct exec_call *call)
{
    call->space_limit = space;
    call->data_limit = data;
}

static struct stack_limit current(int resource, const struct memory_limit *kept)
{
    if (kept && kept->is_set)
        return kept->bytes;
    struct rlimit limit = {0};
    stack_limit_getrlimit(resource, &limit);
    return (struct stack_limit){limit.rlim_cur, limit.rlim_max};
}

/* The agent takes up a new limit on the stack, once the call has succeeded. */
static int64_t exchange(int resource, uint64_t given, uint64_t answer)
{
    struct memory_limit *kept = resource == RLIMIT_AS     ? &space
                                : resource == RLIMIT_DATA ? &data
                                                          : NULL;
    struct stack_limit former = current(resource, kept), wanted;
    if (given) {
        if (!copy_from_guest(&wanted, given, sizeof wanted))
            return -EFAULT;
        if (wanted.soft > wanted.hard)
            return -EINVAL;
        if (wanted.hard > former.hard && !stack_limit_may_raise())
            return -EPERM;
        if (kept)
            *kept = (struct memory_limit){true, wanted};
    }
    return !answer || copy_to_guest(answer, &former, sizeof former) ? 0 : -EFAULT;
}

bool limits_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    const uint64_t *a = arguments;
    bool is_general = number == SYS_prlimit64;
    if (!is_general && number != SYS_getrlimit && number != SYS_setrlimit)
        return false;
    int resource = (int)a[is_general];
    if ((resource != RLIMIT_STACK && resource != RLIMIT_AS && resource != RLIMIT_DATA) ||
        (is_general && (pid_t)a[0] && (pid_t)a[0] != getpid()))
        return false;
    *result = is_general                ? exchange(resource, a[2], a[3])
              : !a[1]                   ? -EFAULT
              : number == SYS_setrlimit ? exchange(resource, a[1], 0)
                                        : exchange(resource, 0, a[1]);
    return true;
}

static bool is_data(int protection, bool is_shared)
{
    return protection & PROT_WRITE && !is_shared;
}

/* The stack is left out: it is mapped whole, but Linux counts only the part that is used. */
static uint64_t bytes_in(uint64_t start, uint64_t end, bool counts_only_data)
{
    uint64_t bytes = 0;
    FOR_EACH_REGION (part, start, end)
        if ((!counts_only_data || is_data(part.protection, part.is_shared)) &&
            !layout_is_stack(part.start))
            bytes += part.end - part.start;
    return bytes;
}

static bool fits(const struct memory_limit *limit, uint64_t replaced, uint64_t bytes)
{
    if (!limit->is_set || limit->bytes.soft == RLIM_INFINITY)
        return true;
    uint64_t growth = bytes - (replaced ? bytes_in(replaced, replaced + bytes, limit == &data) : 0);
    return !growth || bytes_in(0, LAYOUT_END, limit == &data) + growth <= limit->bytes.soft;
}

bool limits_allow(uint64_t replaced, uint64_t bytes, int protection, bool is_shared)
{
    return fits(&space, replaced, bytes) &&
           (!is_data(protection, is_shared) || fits(&data, replaced, bytes));
}
