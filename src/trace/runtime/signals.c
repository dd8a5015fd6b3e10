/* The kernel keeps the program's mask, its queues and the signals that it ignores. Once a thread
 * has caught a signal, it blocks the rest until that one is delivered. */
#include "trace/runtime/signals.h"

#include "trace/agent/ending.h"
#include "trace/agent/host.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/memory.h"
#include "trace/runtime/refusal.h"
#include "trace/runtime/robust_list.h"
#include "trace/runtime/signal_frame.h"
#include "trace/runtime/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BIT(number) (UINT64_C(1) << ((number) - 1))
#define UNBLOCKABLE (BIT(SIGKILL) | BIT(SIGSTOP))

/* Always caught and never blocked, or a fault would end the process in the midst of a block. */
#define FAULTS (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE) | BIT(SIGTRAP))

enum {
    LAST_SIGNAL = 64,
    MASK_BYTES = sizeof(uint64_t),
};

extern const char entry_sigreturn[];

static struct action actions[LAST_SIGNAL + 1];

static THREAD_LOCAL siginfo_t caught;
static THREAD_LOCAL _Atomic uint64_t postponed; /* of FAULTS, sent when they could not be taken */
static THREAD_LOCAL siginfo_t postponed_causes[SIGSEGV + 1];

/* From a call such as sigsuspend, until it returns or the signal that ends it is delivered. */
static THREAD_LOCAL uint64_t wait_mask;
static THREAD_LOCAL volatile bool has_wait_mask;

static uint64_t blocked(void)
{
    return has_wait_mask ? wait_mask : self.signal_mask;
}

static void postpone(const siginfo_t *info)
{
    if (!(postponed & BIT(info->si_signo)))
        postponed_causes[info->si_signo] = *info;
    postponed |= BIT(info->si_signo);
}

static void set_kernel_mask(uint64_t mask)
{
    KERNEL_CALL(SYS_rt_sigprocmask, SIG_SETMASK, (uintptr_t)&mask, 0, MASK_BYTES);
}

static void send_to_self(siginfo_t info)
{
    KERNEL_CALL(SYS_rt_tgsigqueueinfo, (uint64_t)getpid(), (uint64_t)self.id,
                (uint64_t)info.si_signo, (uintptr_t)&info);
}

static void on_signal(int number, siginfo_t *info, void *data)
{
    /* Linux leaves the program's flag set in a handler. */
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() &
                                   ~(uint64_t)ALIGNMENT_CHECK_FLAG);
    ucontext_t *context = data;
    if (BIT(number) & FAULTS && info->si_code > 0 && !kernel_has_just_returned(context)) {
        if (memory_lift_guard((uintptr_t)info->si_addr) || translator_catch(info, context) ||
            kernel_catch(context))
            return;
        refuse("made the tracer fault, with SIG%s at %#llx", sigabbrev_np(number),
               context->uc_mcontext.gregs[REG_RIP]);
    }
    if (BIT(number) & FAULTS && (kernel_has_signal || blocked() & BIT(number))) {
        postpone(info);
        return;
    }
    caught = *info;
    const uint64_t others = ~FAULTS;
    memcpy(&context->uc_sigmask, &others, sizeof others);
    kernel_interrupt(context);
}

static bool is_default(const struct action *action)
{
    return action->handler == (uintptr_t)SIG_DFL;
}

static bool is_ignored(const struct action *action)
{
    return action->handler == (uintptr_t)SIG_IGN;
}

static void set_kernel_action(int number, struct action action)
{
    KERNEL_CALL(SYS_rt_sigaction, (uint64_t)number, (uintptr_t)&action, 0, MASK_BYTES);
}

/* A fatal signal is caught too, so that the trace is whole and the host hears of it. */
static void install(int number)
{
    struct action action = actions[number];
    action.flags &= SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT;
    if (BIT(number) & FAULTS ||
        (is_default(&action) ? ending_is_fatal(number) : !is_ignored(&action)))
        action = (struct action){.handler = (uintptr_t)on_signal,
                                 .flags = action.flags | SA_SIGINFO | SA_ONSTACK | SA_RESTORER,
                                 .restorer = (uintptr_t)entry_sigreturn,
                                 .mask = UINT64_MAX};
    set_kernel_action(number, action);
}

void signals_prepare(void)
{
    const uint64_t all = UINT64_MAX;
    KERNEL_CALL(SYS_rt_sigprocmask, SIG_SETMASK, (uintptr_t)&all, (uintptr_t)&self.signal_mask,
                MASK_BYTES);
    if (host.control->has_mask_after_exec)
        memcpy(&self.signal_mask, &host.control->mask_after_exec, MASK_BYTES);
    for (int number = 1; number <= LAST_SIGNAL; number++) {
        struct action found = {0};
        KERNEL_CALL(SYS_rt_sigaction, (uint64_t)number, 0, (uintptr_t)&found, MASK_BYTES);
        actions[number].handler = (uintptr_t)(is_ignored(&found) ? SIG_IGN : SIG_DFL);
        install(number);
    }
}

void signals_reclaim(void)
{
    const int to_set_ids = 33;
    install(to_set_ids);
}

void signals_block(void)
{
    set_kernel_mask(~FAULTS);
}

static void send_postponed_among(uint64_t set)
{
    for (int number = 1; postponed & set && !kernel_has_signal; number = number % SIGSEGV + 1)
        if (BIT(number) & postponed & set) {
            postponed &= ~BIT(number);
            send_to_self(postponed_causes[number]);
        }
}

static void send_postponed(void)
{
    send_postponed_among(~blocked());
}

/* A companion is no thread to the program, so it must take none of the process's signals. */
static uint64_t kernel_mask_for(uint64_t mask)
{
    return (self.is_companion ? UINT64_MAX : mask) & ~FAULTS;
}

void signals_release(void)
{
    set_kernel_mask(kernel_has_signal ? ~FAULTS : kernel_mask_for(self.signal_mask));
    send_postponed();
}

bool signals_hold(uint64_t *mask)
{
    signals_block();
    *mask = self.signal_mask;
    return !kernel_has_signal;
}

void signals_forget_caught(void)
{
    kernel_has_signal = false;
    postponed = 0;
}

void signals_start_thread(void *stack, size_t bytes)
{
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = bytes}, NULL);
    signals_release();
}

void signals_end_thread(void)
{
    set_kernel_mask(UINT64_MAX);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    /* Another thread must have what was sent to the process. */
    if (kernel_has_signal && caught.si_code != SI_TKILL &&
        KERNEL_CALL(SYS_rt_sigqueueinfo, (uint64_t)getpid(), (uint64_t)caught.si_signo,
                    (uintptr_t)&caught) != 0)
        kill(getpid(), caught.si_signo);
}

static _Noreturn void die(int number)
{
    robust_list_release_process();
    ending_note_signal(number);
    set_kernel_action(number, (struct action){0});
    set_kernel_mask(~BIT(number));
    send_to_self((siginfo_t){.si_signo = number});
    _Exit(128 + number); /* as the first process of a namespace, which cannot kill itself */
}

static bool start_handler(const struct fault *cause)
{
    int number = cause->info.si_signo;
    struct action *action = &actions[number];
    if (!signal_frame_push(action, cause))
        return false;
    self.signal_mask =
        (blocked() | action->mask | (action->flags & SA_NODEFER ? 0 : BIT(number))) & ~UNBLOCKABLE;
    has_wait_mask = false;
    if (action->flags & SA_RESETHAND) {
        action->handler = (uintptr_t)SIG_DFL;
        install(number);
    }
    return true;
}

static const struct fault bad_frame = {.info = {.si_signo = SIGSEGV, .si_code = SI_KERNEL}};

/* Neither blocking nor ignoring helps against a fault. */
static void force(const struct fault *fault)
{
    for (;; fault = &bad_frame) {
        int number = fault->info.si_signo;
        if (is_default(&actions[number]) || is_ignored(&actions[number]) ||
            self.signal_mask & BIT(number))
            die(number);
        if (start_handler(fault))
            return;
        if (number == SIGSEGV)
            die(number);
    }
}

static void deliver_caught(void)
{
    struct fault cause = {.info = caught};
    int number = cause.info.si_signo;
    ids_show_sender(&cause.info);
    if (is_default(&actions[number]) && ending_is_fatal(number))
        die(number);
    if (!is_default(&actions[number]) && !is_ignored(&actions[number]) && !start_handler(&cause))
        force(&bad_frame);
}

void signals_deliver_caught(void)
{
    /* The handler of a trap that came at the same time may block it. */
    if (!(blocked() & BIT(caught.si_signo)))
        deliver_caught();
    else if (BIT(caught.si_signo) & FAULTS)
        postpone(&caught);
    else
        send_to_self(caught);
    has_wait_mask = false;
    kernel_has_signal = false;
    signals_release();
}

void signals_deliver_fault(const struct fault *fault)
{
    signals_block();
    /* A signal that came first may be one that the fault's handler blocks. The fault will recur. */
    if (kernel_has_signal && fault->info.si_signo != SIGTRAP && fault->info.si_signo != SIGILL)
        return;
    force(fault);
    signals_release();
}

int64_t signals_set_action(const uint64_t arguments[6])
{
    int number = (int)arguments[0];
    if (arguments[3] != MASK_BYTES || number < 1 || number > LAST_SIGNAL ||
        (arguments[1] && BIT(number) & UNBLOCKABLE))
        return -EINVAL;
    struct action former = actions[number], wanted;
    if (arguments[1] && !copy_from_guest(&wanted, arguments[1], sizeof wanted))
        return -EFAULT;
    if (arguments[1] && !self.is_companion) {
        wanted.mask &= ~UNBLOCKABLE;
        actions[number] = wanted;
        install(number);
    }
    return arguments[2] && !copy_to_guest(arguments[2], &former, sizeof former) ? -EFAULT : 0;
}

/* Fails if a signal was caught first, under the former mask. */
static bool change_mask(uint64_t mask)
{
    uint64_t former = self.signal_mask, kernel_mask = kernel_mask_for(mask);
    self.signal_mask = mask & ~UNBLOCKABLE;
    if (kernel_try(SYS_rt_sigprocmask,
                   (const uint64_t[6]){SIG_SETMASK, (uintptr_t)&kernel_mask, 0, MASK_BYTES}) != 0) {
        self.signal_mask = former;
        return false;
    }
    send_postponed();
    return true;
}

int64_t signals_set_mask(const uint64_t arguments[6])
{
    uint64_t former = self.signal_mask, given = 0;
    int how = arguments[1] ? (int)arguments[0] : SIG_BLOCK;
    if (arguments[3] != MASK_BYTES)
        return -EINVAL;
    if (arguments[1] && !copy_from_guest(&given, arguments[1], sizeof given))
        return -EFAULT;
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return -EINVAL;
    uint64_t mask = how == SIG_BLOCK     ? former | given
                    : how == SIG_UNBLOCK ? former & ~given
                                         : given;
    if (mask != former && !change_mask(mask))
        return -KERNEL_RESTART;
    return arguments[2] && !copy_to_guest(arguments[2], &former, sizeof former) ? -EFAULT : 0;
}

int64_t signals_get_pending(const uint64_t arguments[6])
{
    uint64_t pending = 0;
    int64_t result = KERNEL_CALL(SYS_rt_sigpending, (uintptr_t)&pending, arguments[1]);
    pending = (pending | postponed) & self.signal_mask;
    return result || copy_to_guest(arguments[0], &pending, arguments[1]) ? result : -EFAULT;
}

/* For this call alone, the kernel keeps those of FAULTS that the program blocks and waits for. */
int64_t signals_take(const uint64_t arguments[6])
{
    uint64_t wanted = 0;
    copy_from_guest(&wanted, arguments[0], sizeof wanted); /* the call finds a bad pointer */
    wanted &= FAULTS & self.signal_mask;
    if (!wanted)
        return kernel_wait(SYS_rt_sigtimedwait, arguments);
    KERNEL_CALL(SYS_rt_sigprocmask, SIG_BLOCK, (uintptr_t)&wanted, 0, MASK_BYTES);
    send_postponed_among(wanted);
    int64_t result = kernel_wait(SYS_rt_sigtimedwait, arguments);
    KERNEL_CALL(SYS_rt_sigprocmask, SIG_UNBLOCK, (uintptr_t)&wanted, 0, MASK_BYTES);
    return result;
}

bool signals_begin_wait(uint64_t mask)
{
    wait_mask = mask;
    has_wait_mask = true;
    if (!(postponed & ~mask))
        return true;
    send_postponed();
    return false;
}

void signals_end_wait(int64_t result)
{
    /* io_uring_enter may return a count, though a signal has ended its wait. */
    has_wait_mask = kernel_has_signal && result != -KERNEL_RESTART &&
                    (result == -EINTR || self.signal_mask & BIT(caught.si_signo));
    send_postponed();
}

int64_t signals_return(void)
{
    uint64_t mask;
    if (!signals_hold(&mask))
        return -KERNEL_RESTART;
    self.has_new_state = true;
    if (signal_frame_pop(&mask))
        self.signal_mask = mask & ~UNBLOCKABLE;
    else
        force(&bad_frame);
    signals_release();
    return 0;
}
