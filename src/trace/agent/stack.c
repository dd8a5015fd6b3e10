/* SPDX-License-Identifier: MIT */
#include "trace/agent/stack.h"

#include "trace/agent/calls.h"
#include "trace/agent/host.h"
#include "trace/calls/guest_memory.h"
#include "trace/plugin/hermetic_imports.h"

#include <elf.h>
#include <sys/mman.h>

static struct stack_limit limit;
static const char *top;
static bool has_started;

bool stack_is_mapping(size_t size, int flags)
{
    return !has_started && flags & MAP_ANONYMOUS &&
           size == host.settings.stack_bytes + getpagesize();
}

void *stack_watch_mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset)
{
    char *mapping = mmap(hint, size, protection, flags, file, offset);
    if (mapping != MAP_FAILED && protection & PROT_WRITE && stack_is_mapping(size, flags))
        top = mapping + size;
    if (mapping != MAP_FAILED && flags & MAP_FIXED && !(flags & MAP_ANONYMOUS))
        calls_note_loaded(file, (uint64_t)offset, (uintptr_t)mapping);
    return mapping;
}

static int kept_getrlimit(int resource, struct rlimit *answer)
{
    if (resource != RLIMIT_STACK)
        return getrlimit(resource, answer);
    *answer = (struct rlimit){limit.soft, limit.hard};
    return 0;
}

bool stack_prepare(void)
{
    static const struct import imports[] = {
        IMPORT("mmap", stack_watch_mmap),
        IMPORT("mmap64", stack_watch_mmap),
        IMPORT("getrlimit", kept_getrlimit),
        IMPORT("getrlimit64", kept_getrlimit),
        {0},
    };
    limit = host.settings.stack_limit;
    return imports_replace(imports);
}

uintptr_t stack_top(void)
{
    return (uintptr_t)top;
}

/* From the top, a new stack holds strings, the random bytes, and then the auxiliary vector. */
uint64_t stack_start(uintptr_t guest_base)
{
    has_started = true;
    if (!top)
        return 0;
    size_t word = host.settings.word_bytes;
    for (const char *at = top - word; at > top - host.settings.stack_bytes; at -= word) {
        if (guest_load(at - word, word) != AT_RANDOM)
            continue;
        const char *bytes = guest_pointer(guest_base, guest_load(at, word));
        if (bytes > at && bytes < top)
            return (uintptr_t)at - guest_base;
    }
    return 0;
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
    if (wanted.soft <= wanted.hard &&
        (wanted.hard <= limit.hard || host.settings.is_hermetic || geteuid() == 0))
        limit = wanted;
}

void stack_leave_setrlimit(const uint64_t arguments[6], uintptr_t guest_base)
{
    if ((int)arguments[0] == RLIMIT_STACK)
        set_limit(guest_pointer(guest_base, arguments[1]), host.settings.word_bytes);
}

void stack_leave_prlimit(const uint64_t arguments[6], uintptr_t guest_base)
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

void stack_hand_on(struct control_settings *successor)
{
    /* A hermetic program is told of the usual limit, however much more the user allows. */
    uint64_t allowed = limit.soft;
    struct rlimit real;
    if (host.settings.is_hermetic && getrlimit(RLIMIT_STACK, &real) == 0 && real.rlim_cur > allowed)
        allowed = real.rlim_cur;
    successor->stack_limit = limit;
    successor->stack_bytes =
        stack_bytes_for(allowed, host.settings.word_bytes, host.settings.is_hermetic);
}
