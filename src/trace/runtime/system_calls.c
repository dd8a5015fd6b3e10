#include "trace/runtime/system_calls.h"

#include "trace/agent/calls.h"
#include "trace/agent/host.h"
#include "trace/agent/process.h"
#include "trace/agent/watch.h"
#include "trace/calls/guest_memory.h"
#include "trace/runtime/answers.h"
#include "trace/runtime/context_calls.h"
#include "trace/runtime/files.h"
#include "trace/runtime/first_stack.h"
#include "trace/runtime/id_calls.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/limits.h"
#include "trace/runtime/memory.h"
#include "trace/runtime/owned_futexes.h"
#include "trace/runtime/proc_files.h"
#include "trace/runtime/random_page.h"
#include "trace/runtime/signals.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Some are newer than Debian 12's headers. */
enum {
    CALL_MAP_SHADOW_STACK = 453,
    CALL_X32_BIT = 0x40000000,
    OPTION_SET_MDWE = 65,
    OPTION_GET_AUXV = 0x41555856,
};

static uint64_t mask_before_exec;

/* These would act on the runtime, or tell of it. Returns the error for one, or 0. */
static int withholding_error(int64_t number, const uint64_t arguments[6])
{
    if (number == SYS_seccomp || number == SYS_modify_ldt || number == CALL_MAP_SHADOW_STACK ||
        (number > 0 && number & CALL_X32_BIT))
        return ENOSYS;
    if (number != SYS_prctl)
        return 0;
    switch ((int)arguments[0]) {
    case PR_GET_SECCOMP:
    case PR_SET_SECCOMP:
    case PR_SET_SYSCALL_USER_DISPATCH:
    case PR_SET_TSC:
    case PR_SET_MM:
    case PR_GET_TID_ADDRESS:
    case OPTION_SET_MDWE:
    case OPTION_GET_AUXV:
        return EINVAL;
    default:
        return 0;
    }
}

static int64_t pass_on(int64_t number, const uint64_t arguments[6])
{
    int64_t result;
    if (memory_call(number, arguments, &result) || answers_call(number, arguments, &result) ||
        limits_call(number, arguments, &result) || files_call(number, arguments, &result) ||
        owned_futexes_call(number, arguments, &result))
        return result;
    /* A thread that took the turn and then waited for the agent's lock would keep both. */
    return calls_hold_memory() ? kernel_call(number, arguments) : kernel_wait(number, arguments);
}

static int64_t make(int64_t number, const uint64_t arguments[6])
{
    int64_t result = -withholding_error(number, arguments);
    if (result || context_call(number, arguments, &result)) {
        if (result == -ENOSYS && number != SYS_rt_sigreturn && host.control)
            shortfalls_add_call(&host.control->shortfalls, (uint32_t)number + 1);
        return result;
    }
    result = pass_on(number, arguments);
    if (result == -EFAULT && random_page_lift_for_syscall(number, arguments))
        result = pass_on(number, arguments);
    /* Linux denies this to a process with threads, and the watchdog is one. */
    if (number == SYS_unshare && arguments[0] & CLONE_NEWUSER && result == -EINVAL && host.control)
        shortfalls_add_call(&host.control->shortfalls, MISSING_CLONE_FLAGS);
    return result;
}

void system_call_follow_exec(const struct exec_call *call)
{
    sigset_t mask;
    sigemptyset(&mask);
    memcpy(&mask, &mask_before_exec, sizeof mask_before_exec);
    struct exec_call amended = *call;
    char program[PATH_MAX];
    const char *path = guest_string(as_pointer(call->path));
    if (path && !proc_own_file(path) && proc_other_program(path, program))
        amended.path = (uintptr_t)program;
    limits_hand_on(&amended);
    exec_follow(&amended, &mask);
}

static bool sets_stack_limit(int64_t number, const uint64_t arguments[6])
{
    return (number == SYS_setrlimit && (int)arguments[0] == RLIMIT_STACK) ||
           (number == SYS_prlimit64 && (int)arguments[1] == RLIMIT_STACK && arguments[2]);
}

static int64_t make_and_tell(int64_t number, const uint64_t arguments[6])
{
    bool is_exec = number == SYS_execve || number == SYS_execveat;
    if (is_exec && !signals_hold(&mask_before_exec))
        return -KERNEL_RESTART;
    random_page_enter_syscall(number);
    watch_enter_syscall(number, arguments);
    process_enter_syscall(number, arguments);
    watch_pass_syscall();
    if (is_exec) /* it is not followed, and the program that it starts inherits the real mask */
        KERNEL_CALL(SYS_rt_sigprocmask, SIG_SETMASK, (uintptr_t)&mask_before_exec, 0,
                    sizeof mask_before_exec);
    int64_t result = make(number, arguments);
    if (is_exec)
        signals_release();
    watch_leave_syscall(result);
    /* The agent knows children by their real IDs, as a wait gives them. */
    bool is_clone =
        number == SYS_fork || number == SYS_vfork || number == SYS_clone || number == SYS_clone3;
    process_leave_syscall(number, is_clone && result > 0 ? ids_real((int32_t)result) : result);
    if (sets_stack_limit(number, arguments))
        first_stack_follow_limit();
    return result;
}

int64_t system_call_make(int64_t number, const uint64_t arguments[6])
{
    number = (int32_t)number; /* as Linux takes it */
    if (!ids_are_fixed())
        return make_and_tell(number, arguments);
    struct id_call call;
    id_calls_enter(number, arguments, &call);
    return id_calls_leave(number, arguments, &call, make_and_tell(number, call.arguments));
}
