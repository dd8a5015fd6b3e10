/* SPDX-License-Identifier: MIT */
#include "trace/agent/stack_limit.h"

#include "trace/agent/host.h"
#include "trace/calls/guest_memory.h"

static struct stack_limit limit;

void stack_limit_prepare(void)
{
    limit = host.settings.stack_limit;
}

int stack_limit_getrlimit(int resource, struct rlimit *answer)
{
    if (resource != RLIMIT_STACK)
        return getrlimit(resource, answer);
    *answer = (struct rlimit){limit.soft, limit.hard};
    return 0;
}

bool stack_limit_may_raise(void)
{
    return host.settings.is_hermetic || geteuid() == 0;
}

/* Takes two integers of `size` bytes, if Linux would. */
static void set_limit(const char *given, unsigned size)
{
    struct stack_limit wanted;
    if (!guest_read(given, size, &wanted.soft) || !guest_read(given + size, size, &wanted.hard))
        return;
    if (size == sizeof(uint32_t)) {
        wanted.soft = wanted.soft < INT32_MAX ? wanted.soft : RLIM_INFINITY;
        wanted.hard = wanted.hard < INT32_MAX ? wanted.hard : RLIM_INFINITY;
    }
    if (wanted.soft <= wanted.hard && (wanted.hard <= limit.hard || stack_limit_may_raise()))
        limit = wanted;
}

void stack_limit_leave_setrlimit(const uint64_t arguments[6], uintptr_t guest_base)
{
    if ((int)arguments[0] == RLIMIT_STACK)
        set_limit(guest_pointer(guest_base, arguments[1]), host.settings.word_bytes);
}

void stack_limit_leave_prlimit(const uint64_t arguments[6], uintptr_t guest_base)
{
    const unsigned size = sizeof(uint64_t);
    pid_t process = (pid_t)arguments[0];
    if ((int)arguments[1] != RLIMIT_STACK || (process && process != getpid()))
        return;
    struct stack_limit former = limit;
    if (arguments[2])
        set_limit(guest_pointer(guest_base, arguments[2]), size);
    if (arguments[3]) {
        char *answer = guest_pointer(guest_base, arguments[3]);
        guest_store(answer, size, former.soft);
        guest_store(answer + size, size, former.hard);
    }
}

uint64_t stack_limit_bytes(void)
{
    /* A hermetic program is told of the usual limit, however much more the user allows. */
    uint64_t allowed = limit.soft;
    struct rlimit real;
    if (host.settings.is_hermetic && getrlimit(RLIMIT_STACK, &real) == 0 && real.rlim_cur > allowed)
        allowed = real.rlim_cur;
    return stack_bytes_for(allowed, host.settings.word_bytes, host.settings.is_hermetic);
}

void stack_limit_hand_on(struct control_settings *successor)
{
    successor->stack_limit = limit;
    successor->stack_bytes = stack_limit_bytes();
}
