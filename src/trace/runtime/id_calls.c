#include "trace/runtime/id_calls.h"

#include "trace/agent/syscalls.h"
#include "trace/calls/guest_memory.h"
#include "trace/runtime/ids.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/proc_files.h"
#include "trace/runtime/proc_ids.h"

#include <linux/perf_event.h>
#include <linux/sockios.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST = 1,
    SECOND = 2,
    THIRD = 4,
    IOPRIO_USER = 3,
    CLOCK_KIND_BITS = 3, /* above which a CPU clock holds the complement of an ID */
    CLOCK_BY_DESCRIPTOR = 3,
};

static bool has_signalfd;

/* Which arguments are IDs. */
static unsigned id_arguments(int64_t number, const uint64_t a[6])
{
    switch (number) {
    case SYS_wait4:
    case SYS_kill:
    case SYS_tkill:
    case SYS_rt_sigqueueinfo:
    case SYS_getpgid:
    case SYS_getsid:
    case SYS_pidfd_open:
    case SYS_prlimit64:
    case SYS_sched_setparam:
    case SYS_sched_getparam:
    case SYS_sched_setscheduler:
    case SYS_sched_getscheduler:
    case SYS_sched_rr_get_interval:
    case SYS_sched_setaffinity:
    case SYS_sched_getaffinity:
    case SYS_sched_setattr:
    case SYS_sched_getattr:
    case SYS_get_robust_list:
    case SYS_migrate_pages:
    case SYS_move_pages:
    case SYS_process_vm_readv:
    case SYS_process_vm_writev:
        return FIRST;
    case SYS_tgkill:
    case SYS_rt_tgsigqueueinfo:
    case SYS_setpgid:
    case SYS_kcmp:
        return FIRST | SECOND;
    case SYS_ptrace:
        return SECOND;
    case SYS_waitid:
        return (int)a[0] == P_PID || (int)a[0] == P_PGID ? SECOND : 0;
    case SYS_getpriority:
    case SYS_setpriority:
        return (int)a[0] != PRIO_USER ? SECOND : 0;
    case SYS_ioprio_get:
    case SYS_ioprio_set:
        return (int)a[0] != IOPRIO_USER ? SECOND : 0;
    case SYS_perf_event_open:
        return a[4] & PERF_FLAG_PID_CGROUP ? 0 : SECOND;
    case SYS_prctl:
        return (int)a[0] == PR_SET_PTRACER ? SECOND : 0;
    case SYS_fcntl:
        return (int)a[1] == F_SETOWN ? THIRD : 0;
    default:
        return 0;
    }
}

static void translate_clock(uint64_t *argument)
{
    int32_t clock = (int32_t)*argument;
    uint32_t kind = (uint32_t)clock % (1U << CLOCK_KIND_BITS);
    if (clock < 0 && kind != CLOCK_BY_DESCRIPTOR)
        *argument = ~(uint64_t)ids_real(~clock >> CLOCK_KIND_BITS) << CLOCK_KIND_BITS | kind;
}

/* Points the argument to `copy`, in which `id` lies. A bad pointer is left for the kernel. */
static void translate_copy(uint64_t *argument, void *copy, size_t bytes, int32_t *id)
{
    if (!*argument || !copy_from_guest(copy, *argument, bytes) || ids_real(*id) == *id)
        return;
    *id = ids_real(*id);
    *argument = (uintptr_t)copy;
}

static void translate_path(int64_t number, struct id_call *call)
{
    struct path_call kind = path_call_of(number);
    if (kind.use == PATH_UNUSED || kind.use == PATH_LIST || kind.use > PATH_CHANGE)
        return;
    const char *path = guest_string(as_pointer(call->arguments[kind.argument]));
    if (path && proc_ids_real_path(path, call->path))
        call->arguments[kind.argument] = (uintptr_t)call->path;
}

void id_calls_enter(int64_t number, const uint64_t given[6], struct id_call *call)
{
    uint64_t *a = memcpy(call->arguments, given, sizeof call->arguments);
    for (unsigned i = 0, ids = id_arguments(number, given); ids >> i; i++)
        if (ids >> i & 1)
            a[i] = (uint64_t)ids_real((int32_t)a[i]);
    switch (number) {
    case SYS_timer_create:
        translate_clock(&a[0]);
        translate_copy(&a[1], &call->event, sizeof call->event, &call->event._sigev_un._tid);
        break;
    case SYS_clock_gettime:
    case SYS_clock_getres:
    case SYS_clock_nanosleep:
        translate_clock(&a[0]);
        break;
    case SYS_fcntl:
        if ((int)a[1] == F_SETOWN_EX)
            translate_copy(&a[2], &call->owner, sizeof call->owner, &call->owner.pid);
        break;
    case SYS_ioctl:
        if ((int)a[1] == TIOCSPGRP || (int)a[1] == FIOSETOWN || (int)a[1] == SIOCSPGRP)
            translate_copy(&a[2], &call->id, sizeof call->id, &call->id);
        break;
    case SYS_getdents:
    case SYS_getdents64:
        call->id = proc_ids_listed_process((int)a[0]);
        if (call->id)
            a[2] = proc_ids_listing_room((uint32_t)a[2]);
        break;
    case SYS_capget:
    case SYS_capset:
        translate_copy(&a[0], &call->capabilities, sizeof call->capabilities,
                       &call->capabilities.id);
        break;
    default:
        translate_path(number, call);
    }
}

static void show_at(uint64_t address, int32_t (*shown)(int32_t real))
{
    int32_t id;
    if (!copy_from_guest(&id, address, sizeof id))
        return;
    id = shown(id);
    copy_to_guest(address, &id, sizeof id);
}

/* Of the owner of a descriptor's signals. */
static int32_t shown_owner(int32_t real)
{
    return real < 0 ? -ids_shown_group(-real) : ids_shown(real);
}

static void show_sender(uint64_t address)
{
    siginfo_t info;
    const size_t bytes = offsetof(siginfo_t, si_uid);
    if (!address || !copy_from_guest(&info, address, bytes))
        return;
    ids_show_sender(&info);
    copy_to_guest(address, &info, bytes);
}

static bool is_signalfd(int descriptor)
{
    char target[PROC_TARGET_BYTES];
    return strcmp(proc_descriptor_target(descriptor, target), "anon_inode:[signalfd]") == 0;
}

static void show_read_senders(int descriptor, uint64_t buffer, uint64_t bytes)
{
    struct signalfd_siginfo info;
    if (!has_signalfd || bytes % sizeof info || !is_signalfd(descriptor))
        return;
    for (uint64_t at = buffer; at < buffer + bytes; at += sizeof info)
        if (copy_from_guest(&info, at, sizeof info) &&
            ids_signal_has_sender((int)info.ssi_signo, info.ssi_code))
            show_at(at + offsetof(struct signalfd_siginfo, ssi_pid), ids_shown);
}

static void show_credentials(uint64_t address)
{
    struct msghdr message;
    if (!copy_from_guest(&message, address, sizeof message) ||
        !guest_has(message.msg_control, message.msg_controllen))
        return;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part; part = CMSG_NXTHDR(&message, part))
        if (part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_CREDENTIALS &&
            part->cmsg_len == CMSG_LEN(sizeof(struct ucred)))
            show_at((uintptr_t)CMSG_DATA(part), ids_shown);
}

static void show_after_fcntl(int command, uint64_t address)
{
    struct f_owner_ex owner;
    struct flock lock;
    if (command == F_GETOWN_EX && copy_from_guest(&owner, address, sizeof owner) && owner.pid)
        show_at(address + offsetof(struct f_owner_ex, pid),
                owner.type == F_OWNER_PGRP ? ids_shown_group : ids_shown);
    if ((command == F_GETLK || command == F_OFD_GETLK) &&
        copy_from_guest(&lock, address, sizeof lock) && lock.l_type != F_UNLCK)
        show_at(address + offsetof(struct flock, l_pid), ids_shown);
}

static void show_after_ioctl(int request, uint64_t address)
{
    if (request == TIOCGPGRP)
        show_at(address, ids_shown_group);
    else if (request == TIOCGSID)
        show_at(address, ids_shown_session);
    else if (request == FIOGETOWN || request == SIOCGPGRP)
        show_at(address, shown_owner);
}

/* After a call that succeeded. */
static void show_in_buffers(int64_t number, const uint64_t a[6], uint64_t result)
{
    switch (number) {
    case SYS_waitid:
        show_sender(a[2]);
        break;
    case SYS_rt_sigtimedwait:
        show_sender(a[1]);
        break;
    case SYS_signalfd:
    case SYS_signalfd4:
        has_signalfd = true;
        break;
    case SYS_read:
        show_read_senders((int)a[0], a[1], result);
        break;
    case SYS_recvmsg:
        show_credentials(a[1]);
        break;
    case SYS_getsockopt:
        if ((int)a[1] == SOL_SOCKET && (int)a[2] == SO_PEERCRED)
            show_at(a[3], ids_shown);
        break;
    case SYS_fcntl:
        show_after_fcntl((int)a[1], a[2]);
        break;
    case SYS_ioctl:
        show_after_ioctl((int)a[1], a[2]);
        break;
    default:
        break;
    }
}

int64_t id_calls_leave(int64_t number, const uint64_t given[6], const struct id_call *call,
                       int64_t result)
{
    const uint64_t *a = given;
    /* It gives a group as a negative number, which may look like an error. */
    if (number == SYS_fcntl && (int)a[1] == F_GETOWN && result != -KERNEL_RESTART &&
        fcntl((int)a[0], F_GETFD) >= 0)
        return shown_owner((int32_t)result);
    if (result < 0)
        return result;
    switch (number) {
    case SYS_getpid:
    case SYS_getppid:
    case SYS_gettid:
    case SYS_wait4:
    case SYS_setsid:
        return ids_shown((int32_t)result);
    case SYS_getpgrp:
    case SYS_getpgid:
        return ids_shown_group((int32_t)result);
    case SYS_getsid:
        return ids_shown_session((int32_t)result);
    case SYS_getdents:
    case SYS_getdents64:
        return call->id && result
                   ? proc_ids_show_listing(call->id, a[1], result, number == SYS_getdents)
                   : result;
    case SYS_readlink:
        return proc_ids_show_link(a[0], a[1], (uint32_t)a[2], result);
    case SYS_readlinkat:
        return proc_ids_show_link(a[1], a[2], (uint32_t)a[3], result);
    default:
        show_in_buffers(number, given, (uint64_t)result);
        return result;
    }
}
