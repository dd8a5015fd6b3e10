/* A child of vfork cannot share the runtime's memory, so it gets a copy of the program's too. It
 * logs its stores, and its parent repeats them once it has exec'd or ended. */
#include "trace/runtime/fork.h"

#include "trace/agent/turns.h"
#include "trace/runtime/refusal.h"
#include "trace/runtime/signals.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_BYTES = 32 << 20
};

struct store {
    uint64_t address, size;
    uint8_t bytes[];
};

/* The child holds `lock` as a robust futex, which the kernel releases at an exec as at an exit. */
struct loan {
    struct robust_list_head locks;
    struct robust_list entry;
    _Atomic uint32_t lock;
    size_t log_bytes;
    uint64_t log[LOG_BYTES / sizeof(uint64_t)];
};

static struct loan *own_loan;
static bool logs_stores;

static size_t bytes_to_log(uint64_t size)
{
    return sizeof(struct store) + (size + 7) / 8 * 8;
}

static void log_store(uint64_t address, uint64_t size)
{
    struct store *store = (struct store *)(own_loan->log + own_loan->log_bytes / 8);
    if (own_loan->log_bytes + bytes_to_log(size) > LOG_BYTES)
        refuse("makes over a million stores between a vfork and its exec");
    *store = (struct store){address, size};
    if (copy_from_guest(store->bytes, address, size))
        own_loan->log_bytes += bytes_to_log(size);
}

/* What the kernel writes for a call: at an argument, so many bytes, or else as many as it returns.
 */
static const struct output {
    uint16_t number, argument, bytes;
} outputs[] = {
    {SYS_read, 1, 0},
    {SYS_pread64, 1, 0},
    {SYS_recvfrom, 1, 0},
    {SYS_getdents64, 1, 0},
    {SYS_readlink, 1, 0},
    {SYS_readlinkat, 2, 0},
    {SYS_getcwd, 0, 0},
    {SYS_getrandom, 0, 0},
    {SYS_pipe, 0, sizeof(int[2])},
    {SYS_pipe2, 0, sizeof(int[2])},
    {SYS_socketpair, 3, sizeof(int[2])},
    {SYS_wait4, 1, sizeof(int)},
    {SYS_stat, 1, sizeof(struct stat)},
    {SYS_lstat, 1, sizeof(struct stat)},
    {SYS_fstat, 1, sizeof(struct stat)},
    {SYS_newfstatat, 2, sizeof(struct stat)},
    {SYS_clock_gettime, 1, sizeof(struct timespec)},
};

void fork_note_call(int64_t number, const uint64_t arguments[6], int64_t result)
{
    for (size_t i = 0; logs_stores && result >= 0 && i < sizeof outputs / sizeof *outputs; i++)
        if (outputs[i].number == number && arguments[outputs[i].argument])
            log_store(arguments[outputs[i].argument],
                      outputs[i].bytes ? outputs[i].bytes : (uint64_t)result);
}

static void borrow(struct loan *loan, bool shares_memory)
{
    loan->locks.list.next = &loan->entry;
    loan->locks.futex_offset = offsetof(struct loan, lock) - offsetof(struct loan, entry);
    loan->entry.next = &loan->locks.list;
    loan->lock = (uint32_t)gettid() | FUTEX_WAITERS;
    KERNEL_CALL(SYS_set_robust_list, (uintptr_t)&loan->locks, sizeof loan->locks);
    own_loan = loan;
    logs_stores = shares_memory;
    if (shares_memory)
        translator_watch_stores(log_store);
}

static bool has_ended(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void await_return(struct loan *loan, pid_t child)
{
    const struct timespec longest = {.tv_nsec = 50L * 1000 * 1000};
    turns_leave();
    for (uint32_t value; !((value = loan->lock) & FUTEX_OWNER_DIED) && !has_ended(child);)
        KERNEL_CALL(SYS_futex, (uintptr_t)&loan->lock, FUTEX_WAIT, value, (uintptr_t)&longest);
    turns_return();
    for (size_t at = 0; at < loan->log_bytes;) {
        const struct store *store = (const struct store *)(loan->log + at / 8);
        copy_to_guest(store->address, store->bytes, store->size);
        at += bytes_to_log(store->size);
    }
}

static void start_child(const struct clone *clone, struct loan *loan)
{
    threads = &self;
    self.next = NULL;
    turns_restart();
    signals_forget_caught();
    clone_start_child(clone);
    if (own_loan)
        translator_watch_stores(NULL);
    own_loan = NULL;
    logs_stores = false;
    if (loan)
        borrow(loan, clone->flags & CLONE_VM);
}

static void tell_parent(const struct clone *clone, pid_t child)
{
    clone_tell_parent(clone, child);
    if (clone->flags & CLONE_PIDFD) {
        int descriptor = (int)KERNEL_CALL(SYS_pidfd_open, (uint64_t)child);
        copy_to_guest(clone->parent_id, &descriptor, sizeof descriptor);
    }
}

int64_t fork_process(const struct clone *clone)
{
    struct loan *loan = NULL;
    if (clone->flags & CLONE_VFORK)
        loan = mmap(NULL, sizeof *loan, PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (loan == MAP_FAILED)
        return -ENOMEM;
    signals_block();
    pid_t child = fork();
    int64_t result = child < 0 ? -errno : child;
    if (child == 0)
        start_child(clone, loan);
    if (child > 0)
        tell_parent(clone, child);
    if (child > 0 && loan)
        await_return(loan, child);
    if (child != 0 && loan)
        munmap(loan, sizeof *loan);
    signals_release();
    return result;
}
