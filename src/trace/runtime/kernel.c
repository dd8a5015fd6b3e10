#include "trace/runtime/kernel.h"

#include "trace/agent/turns.h"

int64_t entry_call(int64_t number, const uint64_t arguments[6], const volatile bool *gives_up);
bool entry_copy(void *to, const void *from, size_t bytes);
extern const char entry_checks[], entry_syscall[], entry_returns[], entry_copies[],
    entry_copy_fails[];

THREAD_LOCAL volatile bool kernel_has_signal;
static THREAD_LOCAL volatile bool is_interruptible;

int64_t kernel_call(int64_t number, const uint64_t arguments[6])
{
    static const bool never = false;
    return entry_call(number, arguments, &never);
}

int64_t kernel_try(int64_t number, const uint64_t arguments[6])
{
    is_interruptible = true;
    int64_t result = entry_call(number, arguments, &kernel_has_signal);
    is_interruptible = false;
    return result;
}

int64_t kernel_wait(int64_t number, const uint64_t arguments[6])
{
    return turns_call(number, arguments);
}

static const char *place_of(const ucontext_t *context)
{
    return (const char *)context->uc_mcontext.gregs[REG_RIP];
}

/* To restart a call, Linux too steps back to its instruction. */
void kernel_interrupt(ucontext_t *context)
{
    kernel_has_signal = true;
    if (!is_interruptible || place_of(context) < entry_checks || place_of(context) > entry_syscall)
        return;
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)entry_returns;
    context->uc_mcontext.gregs[REG_RAX] = -KERNEL_RESTART;
}

bool kernel_has_just_returned(const ucontext_t *context)
{
    return place_of(context) == entry_returns;
}

bool kernel_catch(ucontext_t *context)
{
    if (place_of(context) != entry_copies)
        return false;
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)entry_copy_fails;
    return true;
}

bool copy_from_guest(void *to, uint64_t from, size_t bytes)
{
    return entry_copy(to, (const void *)from, bytes);
}

bool copy_to_guest(uint64_t to, const void *from, size_t bytes)
{
    return entry_copy((void *)to, from, bytes);
}
