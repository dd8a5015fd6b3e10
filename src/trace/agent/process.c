/* SPDX-License-Identifier: MIT */
#include "trace/agent/process.h"

#include "trace/agent/calls.h"
#include "trace/agent/ending.h"
#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/agent/inputs.h"
#include "trace/agent/machine_files.h"
#include "trace/agent/mappings.h"
#include "trace/agent/stack_limit.h"
#include "trace/agent/stream.h"
#include "trace/agent/turns.h"
#include "trace/agent/watchdog.h"
#include "trace/calls/describe.h"
#include "trace/calls/guest_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

static THREAD_LOCAL uint64_t call[6]; /* the arguments of the latest system call */
static THREAD_LOCAL bool is_in_call;

static struct process_hooks hooks;
static uintptr_t guest_base;

/* No thread translates meanwhile, so the child has just the blocks sent so far. */
static void before_fork(void)
{
    calls_before_fork();
    turns_hand_over_timers(false);
    mappings_lock();
    host_lock_requests();
    if (host.control)
        host_prepare_child(stream_flush());
    errno = 0;
}

static void after_fork_in_parent(void)
{
    /* This runs after a failure too, of which only errno tells. */
    if (errno == EAGAIN || errno == ENOMEM)
        host_cancel_child();
    if (host.settings.has_origin)
        hermetic_after_fork(false);
    host_release_child();
    host_unlock_requests();
    mappings_unlock();
}

static void after_fork_in_child(void)
{
    if (host.settings.has_origin)
        hermetic_after_fork(true);
    host_become_child();
    stream_restart();
    calls_after_fork_in_child();
    host_unlock_requests();
    mappings_unlock();
    watchdog_start();
}

bool process_prepare(int control_segment, struct process_hooks tracers)
{
    hooks = tracers;
    /* From 8.0 the kernel places the program's mappings among QEMU's own. Those that malloc makes
     * would depend on how much QEMU has translated, and on when it frees. */
    mallopt(M_MMAP_MAX, 0);
    if (!host_connect(control_segment) || !stream_prepare() ||
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        return false;
    stack_limit_prepare();
    describe_prepare(&host.settings.rules);
    atomic_store(&host.control->plugin_loaded, 1);
    watchdog_start();
    return true;
}

static void start(void)
{
    int program_stderr = host.settings.program_stderr;
    if (program_stderr >= 0) {
        dup2(program_stderr, STDERR_FILENO);
        close(program_stderr);
    } else {
        close(STDERR_FILENO);
    }
    uintptr_t stack_top = hooks.start(guest_base);
    atomic_store(&host.control->program_started, 1);
    calls_start(guest_base, stack_top, stack_top ? host.settings.stack_bytes : 0);
}

uint64_t process_announce_block(union code_record *record, uintptr_t host_address)
{
    static uint64_t block_count;
    static uint32_t last_mapping = CODE_NO_MAPPING;

    if (block_count == 0) {
        guest_base = host_address - record->block.address;
        start();
    }
    struct code_block_record *block = &record->block;
    mappings_locate(block, host_address);
    host_send_code(record);
    /* The host should open a new file before the program can delete it. */
    if (block->mapping != CODE_NO_MAPPING &&
        (last_mapping == CODE_NO_MAPPING || block->mapping > last_mapping)) {
        last_mapping = block->mapping;
        doorbell_ring(host.doorbell);
    }
    return block_count++;
}

static bool is_exec(int64_t number)
{
    return number == host.settings.execve || number == host.settings.execveat;
}

void process_enter_syscall(int64_t number, const uint64_t arguments[6])
{
    if (!host.control)
        return;
    calls_enter(number, arguments);
    if (host.settings.has_origin)
        hermetic_enter_syscall(number, arguments, guest_base);
    memcpy(call, arguments, sizeof call);
    is_in_call = true;
    if (!is_exec(number))
        return;
    turns_hand_over_timers(true);
    bool is_at = number == host.settings.execveat;
    hooks.exec(&(struct exec_call){.guest_base = guest_base,
                                   .directory = is_at ? (int)arguments[0] : AT_FDCWD,
                                   .flags = is_at ? (int)arguments[4] : 0,
                                   .path = arguments[is_at],
                                   .arguments = arguments[is_at + 1],
                                   .environment = arguments[is_at + 2]});
    atomic_fetch_add(&host.control->unreturned_execs, 1);
}

/* Only exit and exit_group end QEMU from within a system call. */
void process_exit(void)
{
    if (is_in_call)
        ending_note_exit((int)call[0]);
}

void process_leave_syscall(int64_t number, int64_t result)
{
    is_in_call = false;
    turns_note_call();
    if (!host.control)
        return;
    if (host.settings.has_origin)
        hermetic_leave_syscall(result);
    calls_leave(result);
    enum syscall_kind kind = syscall_kind_of(number, call);
    inputs_leave_syscall(kind, call, result, guest_base);
    if (is_exec(number)) {
        atomic_fetch_sub(&host.control->unreturned_execs, 1);
    } else if (result < 0) {
        return;
    } else if (kind == SYSCALL_OPEN || kind == SYSCALL_OPENAT) {
        machine_file_correct(guest_pointer(guest_base, call[kind == SYSCALL_OPENAT]), (int)result);
    } else if (kind == SYSCALL_PRLIMIT) {
        stack_limit_leave_prlimit(call, guest_base);
    } else if (kind == SYSCALL_SETRLIMIT) {
        stack_limit_leave_setrlimit(call, guest_base);
    } else if (number == host.settings.mmap) {
        mappings_invalidate(result, call[1]);
    } else if (number == host.settings.munmap) {
        mappings_invalidate(call[0], call[1]);
    } else if (number == host.settings.mremap) {
        mappings_invalidate(call[0], call[1]);
        mappings_invalidate(result, call[2]);
    }
}
