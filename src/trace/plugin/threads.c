/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/threads.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/turns.h"
#include "trace/plugin/hermetic_imports.h"
#include "trace/plugin/qemu_api.h"
#include "trace/plugin/waits.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/param.h>

/* The thread runs `work` before its next block, outside translated code and holding no lock. */
OPTIONAL void async_run_on_cpu(void *cpu, void (*work)(void *cpu, void *data), void *data);

static bool take_turns;
static struct turn *_Atomic unborn; /* from pthread_create until the new thread has found it */

THREAD_LOCAL int64_t threads_budget;
THREAD_LOCAL uint64_t threads_stops;
static THREAD_LOCAL int64_t granted; /* what the budget was when it was last renewed */
static THREAD_LOCAL bool is_guest, is_in_call, is_stopping, spins;

bool threads_take_turns(void)
{
    return take_turns;
}

static void *own_cpu(void)
{
    static THREAD_LOCAL void *const *cpu;
    if (!cpu)
        cpu = dlsym(RTLD_DEFAULT, "thread_cpu");
    return *cpu;
}

static void renew_budget(void)
{
    threads_budget = granted = take_turns ? (int64_t)MIN(turns_budget(), INT64_MAX) : INT64_MAX;
}

static void spend(void)
{
    uint64_t instructions = (uint64_t)(granted - threads_budget);
    granted = threads_budget;
    turns_spend(instructions);
}

static void stop(void *cpu, void *data)
{
    (void)cpu, (void)data;
    spend();
    if (spins)
        turns_spin();
    is_stopping = spins = false;
    threads_stops++;
    renew_budget();
}

void threads_stop_after_block(void)
{
    if (!take_turns) {
        renew_budget();
    } else if (!is_stopping) {
        is_stopping = true;
        async_run_on_cpu(own_cpu(), stop, NULL);
    }
}

void threads_spin_after_block(void)
{
    if (!take_turns || !turns_have_rival())
        return;
    spins = true;
    threads_stop_after_block();
}

void threads_enter_syscall(void)
{
    if (take_turns)
        spend();
    is_in_call = true;
    waits_set_in_call(take_turns);
}

/* Also before a fork, after which QEMU starts a thread of its own in the child. */
static void end_call(void)
{
    is_in_call = false;
    waits_set_in_call(false);
}

void threads_leave_syscall(void)
{
    end_call();
    renew_budget();
}

/* Within a guest's call, QEMU starts no thread but the guest's. */
static int create_thread(pthread_t *thread, const pthread_attr_t *attributes,
                         void *(*start)(void *), void *argument)
{
    if (is_in_call && !take_turns)
        hermetic_leak(LEAK_FREE_THREADS);
    if (!is_in_call || !take_turns)
        return pthread_create(thread, attributes, start, argument);
    struct turn *child = unborn = turns_expect_thread();
    if (!child)
        return EAGAIN;
    int error = pthread_create(thread, attributes, start, argument);
    if (error) {
        unborn = NULL;
        turns_cancel_thread(child);
    }
    return error;
}

static void start_thread(void *cpu, void *own)
{
    (void)cpu;
    turns_start_thread(own);
    renew_budget();
}

/* A new thread of QEMU's calls this once it has its CPU, and while its parent still waits for it.
 */
static int set_mask(int how, const sigset_t *mask, sigset_t *former)
{
    if (!is_guest && unborn) {
        is_guest = true;
        async_run_on_cpu(own_cpu(), start_thread, atomic_exchange(&unborn, NULL));
    }
    return sigprocmask(how, mask, former);
}

static _Noreturn void exit_thread(void *result)
{
    if (is_in_call && take_turns) {
        end_call();
        turns_end_thread(waits_cleared_id());
    }
    pthread_exit(result);
}

bool threads_prepare(void)
{
    static const struct import imports[] = {IMPORT("pthread_create", create_thread),
                                            IMPORT("sigprocmask", set_mask),
                                            IMPORT("pthread_exit", exit_thread),
                                            {0}};
    is_guest = true;
    if (!imports_replace(imports))
        return false;
    take_turns = async_run_on_cpu && dlsym(RTLD_DEFAULT, "thread_cpu") && waits_prepare();
    if (take_turns)
        turns_prepare(waits_raw_call);
    renew_budget();
    return pthread_atfork(end_call, NULL, take_turns ? turns_restart : NULL) == 0;
}
