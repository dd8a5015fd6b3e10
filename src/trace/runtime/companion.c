#include "trace/runtime/companion.h"

#include "trace/agent/turns.h"
#include "trace/runtime/refusal.h"
#include "trace/runtime/threads.h"

#include <elf.h>
#include <errno.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t unreaped;
static int exit_status;

int64_t companion_start(const struct clone *clone)
{
    int64_t result = threads_clone(clone, true);
    unreaped = (pid_t)MAX(result, 0);
    return result;
}

static struct thread *find_thread(uint64_t id)
{
    struct thread *thread = threads;
    while (thread && thread->id != (pid_t)id)
        thread = thread->next;
    return thread;
}

static struct user_regs_struct registers_of(const struct guest_state *state)
{
    const uint64_t *gpr = state->gpr;
    return (struct user_regs_struct){.rax = gpr[RAX],
                                     .rcx = gpr[RCX],
                                     .rdx = gpr[RDX],
                                     .rbx = gpr[RBX],
                                     .rsp = gpr[RSP],
                                     .rbp = gpr[RBP],
                                     .rsi = gpr[RSI],
                                     .rdi = gpr[RDI],
                                     .r8 = gpr[R8],
                                     .r9 = gpr[R9],
                                     .r10 = gpr[R10],
                                     .r11 = gpr[R11],
                                     .r12 = gpr[R12],
                                     .r13 = gpr[R13],
                                     .r14 = gpr[R14],
                                     .r15 = gpr[R15],
                                     .rip = state->rip,
                                     .eflags = state->rflags,
                                     .fs_base = state->fs_base,
                                     .gs_base = state->gs_base};
}

static int64_t get_register_set(const struct thread *thread, uint64_t kind, uint64_t place)
{
    struct user_regs_struct registers = registers_of(&thread->state);
    const void *set = kind == NT_PRSTATUS ? (const void *)&registers : thread->state.xsave;
    size_t bytes = kind == NT_PRSTATUS ? sizeof registers : kind == NT_X86_XSTATE ? XSAVE_BYTES : 0;
    struct iovec buffer;
    if (!bytes || !copy_from_guest(&buffer, place, sizeof buffer))
        return -EINVAL;
    buffer.iov_len = MIN(buffer.iov_len, bytes);
    return copy_to_guest((uintptr_t)buffer.iov_base, set, buffer.iov_len) &&
                   copy_to_guest(place, &buffer, sizeof buffer)
               ? 0
               : -EFAULT;
}

static int64_t trace(const uint64_t arguments[6])
{
    struct thread *thread = find_thread(arguments[1]);
    if (!thread || thread->is_companion)
        return -ESRCH;
    struct user_regs_struct registers = registers_of(&thread->state);
    switch (arguments[0]) {
    case PTRACE_ATTACH:
    case PTRACE_DETACH:
        thread->is_stopped = arguments[0] == PTRACE_ATTACH;
        return 0;
    case PTRACE_GETREGS:
        return copy_to_guest(arguments[3], &registers, sizeof registers) ? 0 : -EFAULT;
    case PTRACE_GETREGSET:
        return get_register_set(thread, arguments[2], arguments[3]);
    default:
        refuse("controls its own threads with ptrace");
    }
}

static int64_t report(const uint64_t arguments[6], int status)
{
    bool is_told = !arguments[1] || copy_to_guest(arguments[1], &status, sizeof status);
    return is_told ? (pid_t)arguments[0] : -EFAULT;
}

static int64_t reap(const uint64_t arguments[6])
{
    while (find_thread((uint64_t)unreaped))
        turns_spin();
    unreaped = 0;
    return report(arguments, W_EXITCODE(exit_status, 0));
}

static void end(int status)
{
    exit_status = status & UINT8_MAX;
    self.has_ended = true;
    for (struct thread *thread = threads; thread; thread = thread->next)
        thread->is_stopped = false;
}

bool companion_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    if (number == SYS_wait4 && unreaped && (pid_t)arguments[0] == unreaped)
        *result = reap(arguments);
    else if (!self.is_companion)
        return false;
    else if (number == SYS_ptrace)
        *result = trace(arguments);
    else if (number == SYS_wait4)
        *result = find_thread(arguments[0]) ? report(arguments, W_STOPCODE(SIGSTOP)) : -ECHILD;
    else if (number == SYS_getppid)
        *result = getpid();
    else if (number == SYS_exit || number == SYS_exit_group)
        end((int)arguments[0]);
    else
        return number == SYS_prctl && arguments[0] == PR_SET_PDEATHSIG;
    return true;
}
