#include "trace/runtime/context_calls.h"

#include "trace/agent/host.h"
#include "trace/runtime/companion.h"
#include "trace/runtime/fork.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/refusal.h"
#include "trace/runtime/robust_list.h"
#include "trace/runtime/signal_frame.h"
#include "trace/runtime/signals.h"
#include "trace/runtime/threads.h"

#include <asm/prctl.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/syscall.h>

#define THREAD_FLAGS (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)

static int64_t start_child(const struct clone *clone)
{
    uint64_t flags = clone->flags;
    if ((flags & ~(uint64_t)(CLONE_OPTIONS | CSIGNAL)) == THREAD_FLAGS)
        return threads_clone(clone, false);
    if (flags == COMPANION_FLAGS)
        return companion_start(clone);
    if ((flags & ~(uint64_t)FORK_FLAGS) == SIGCHLD && (flags & CLONE_VFORK || !(flags & CLONE_VM)))
        return fork_process(clone);
    /* Programs try for namespaces and the like, and go on without. */
    if (flags & CLONE_VM)
        refuse("calls clone with the flags %#" PRIx64, flags);
    if (host.control)
        shortfalls_add_call(&host.control->shortfalls, MISSING_CLONE_FLAGS);
    return -EINVAL;
}

static int64_t make_clone(struct clone clone)
{
    clone.shown_id = ids_reserve();
    int64_t result = start_child(&clone);
    if (result < 0)
        ids_cancel(clone.shown_id);
    return result > 0 && clone.shown_id ? clone.shown_id : result;
}

static int64_t control_processor(const uint64_t arguments[6])
{
    const unsigned user_address_bits = 47;
    int code = (int)arguments[0];
    uint64_t *base =
        code == ARCH_SET_FS || code == ARCH_GET_FS ? &self.state.fs_base : &self.state.gs_base;
    if (code == ARCH_GET_FS || code == ARCH_GET_GS)
        return copy_to_guest(arguments[1], base, sizeof *base) ? 0 : -EFAULT;
    if (code != ARCH_SET_FS && code != ARCH_SET_GS)
        return -EINVAL; /* shadow stacks, AMX and the rest are hidden */
    if (arguments[1] >> user_address_bits)
        return -EPERM;
    *base = arguments[1];
    return 0;
}

bool context_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    *result = 0;
    if (companion_call(number, arguments, result))
        return true;
    switch (number) {
    case SYS_clone:
        *result = make_clone((struct clone){(uint32_t)arguments[0], arguments[1], arguments[2],
                                            arguments[3], .tls = arguments[4]});
        break;
    case SYS_fork:
        *result = make_clone((struct clone){.flags = SIGCHLD});
        break;
    case SYS_vfork:
        *result = make_clone((struct clone){.flags = CLONE_VFORK | CLONE_VM | SIGCHLD});
        break;
    case SYS_clone3: /* which every caller can do without, as under QEMU */
    case SYS_rseq:   /* whose sections' addresses would be those of no running code */
        *result = -ENOSYS;
        break;
    case SYS_exit:
        threads_exit((int)arguments[0]);
        break;
    case SYS_exit_group:
        threads_exit_all((int)arguments[0]);
    case SYS_set_tid_address:
        self.clear_id = arguments[0];
        *result = ids_shown(self.id);
        break;
    case SYS_set_robust_list:
        *result = robust_list_set(arguments);
        break;
    case SYS_arch_prctl:
        *result = control_processor(arguments);
        break;
    case SYS_rt_sigaction:
        *result = signals_set_action(arguments);
        break;
    case SYS_rt_sigprocmask:
        *result = signals_set_mask(arguments);
        break;
    case SYS_rt_sigpending:
        *result = signals_get_pending(arguments);
        break;
    case SYS_rt_sigtimedwait:
        *result = signals_take(arguments);
        break;
    case SYS_rt_sigreturn:
        *result = signals_return();
        break;
    case SYS_sigaltstack:
        *result = signal_frame_set_stack(arguments);
        break;
    default:
        return false;
    }
    return true;
}
