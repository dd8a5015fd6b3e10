/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/faults.h"

#include "trace/agent/host.h"
#include "trace/agent/stream.h"
#include "trace/format/trace.h"

#include <dlfcn.h>
#include <signal.h>

/* The unwinder takes a return address, and steps back this far to be inside the call. */
#define RETURN_ADJUSTMENT 2

/* Fills in a few words, of which the first is the guest's address. It does not use `cpu`. */
__attribute__((weak, visibility("default"))) bool
cpu_unwind_state_data(void *cpu, uintptr_t host_address, uint64_t *data);

static struct sigaction qemu_action; /* the same for both signals */

static uintptr_t faulting_address(const ucontext_t *context)
{
    /* Inside one of QEMU's helpers, this is where the translated code called it. */
    const uintptr_t *caller = dlsym(RTLD_DEFAULT, "helper_retaddr");
    if (caller && *caller)
        return *caller;
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP] + RETURN_ADJUSTMENT;
#elif defined(__aarch64__)
    return context->uc_mcontext.pc + RETURN_ADJUSTMENT;
#else
    (void)context;
    return 0;
#endif
}

/* QEMU's handler returns only if the block goes on, as after a write to a page of other code. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    uint64_t data[8];
    bool is_told = info->si_code > 0 && stream.limit &&
                   cpu_unwind_state_data(NULL, faulting_address(context), data);
    if (is_told)
        stream_put_note(trace_fault_word(data[0]));
    qemu_action.sa_sigaction(number, info, context);
    if (is_told)
        atomic_fetch_sub(&stream.ring->cursor, 1); /* the latest word is never yet published */
}

static void count_fault(int number, siginfo_t *info, void *context)
{
    /* With results, a block is one instruction. */
    bool counts = info->si_code > 0 && stream.limit && host.control && !host.settings.wants_results;
    if (counts)
        atomic_fetch_add(&host.control->unplaced_faults, 1);
    qemu_action.sa_sigaction(number, info, context);
    if (counts)
        atomic_fetch_sub(&host.control->unplaced_faults, 1);
}

void faults_watch(void)
{
    if (sigaction(SIGSEGV, NULL, &qemu_action) != 0 || !(qemu_action.sa_flags & SA_SIGINFO))
        return;
    struct sigaction action = qemu_action;
    action.sa_sigaction = cpu_unwind_state_data ? on_fault : count_fault;
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}
