#include "trace/runtime/run.h"

#include "trace/agent/hermetic_clock.h"
#include "trace/agent/host.h"
#include "trace/agent/turns.h"
#include "trace/runtime/fork.h"
#include "trace/runtime/hidden_vectors.h"
#include "trace/runtime/kernel.h"
#include "trace/runtime/memory.h"
#include "trace/runtime/processor.h"
#include "trace/runtime/refusal.h"
#include "trace/runtime/signals.h"
#include "trace/runtime/system_calls.h"
#include "trace/runtime/thread.h"
#include "trace/runtime/wait_masks.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

enum {
    /* Instructions. The first's words stay in the L2, and a signal waits no longer than it. */
    BUDGET = 1 << 15,
    SYSCALL_BYTES = 2,
    XGETBV_BYTES = 3,
    TRAP_PROTECTION = 13,
    ERROR_PAGE_PRESENT = 1,
};

static void step_back(unsigned bytes)
{
    self.state.rip -= bytes;
    translator_take_back(self.state.rip);
}

static int64_t call_under_its_mask(int64_t number, const uint64_t arguments[6])
{
    uint64_t mask;
    if (!wait_mask_of(number, arguments, &mask))
        return system_call_make(number, arguments);
    int64_t result = signals_begin_wait(mask) ? system_call_make(number, arguments) : -EINTR;
    signals_end_wait(result);
    return result;
}

static void make_call(void)
{
    uint64_t *gpr = self.state.gpr;
    const uint64_t arguments[6] = {gpr[RDI], gpr[RSI], gpr[RDX], gpr[R10], gpr[R8], gpr[R9]};
    if (kernel_has_signal) {
        step_back(SYSCALL_BYTES);
        return;
    }
    gpr[RCX] = self.state.rip;
    gpr[R11] = self.state.rflags;
    self.has_new_state = false;
    int32_t number = (int32_t)gpr[RAX];
    int64_t result = call_under_its_mask(number, arguments);
    fork_note_call(number, arguments, result);
    if (result == -KERNEL_RESTART)
        step_back(SYSCALL_BYTES);
    else if (!self.has_new_state)
        gpr[RAX] = (uint64_t)result;
}

static void answer(const struct stop *stop)
{
    static const struct fault protection = {.info = {.si_signo = SIGSEGV, .si_code = SI_KERNEL},
                                            .trap = TRAP_PROTECTION};
    if (processor_answer(&self.state, stop))
        return;
    step_back(XGETBV_BYTES);
    signals_deliver_fault(&protection);
}

static void handle(struct stop *stop)
{
    switch (stop->reason) {
    case STOP_BUDGET:
        break;
    case STOP_SPIN:
        turns_spin();
        break;
    case STOP_SYSCALL:
        make_call();
        break;
    case STOP_XSAVE:
        hidden_vectors_save(&self.state, stop->area);
        break;
    case STOP_XRSTOR:
        hidden_vectors_restore(&self.state, stop->area);
        break;
    case STOP_FETCH:
    case STOP_FAULT:
        if (stop->reason == STOP_FETCH && memory_is_mapped(stop->fault.address)) {
            stop->fault.info.si_code = SEGV_ACCERR;
            stop->fault.error_code |= ERROR_PAGE_PRESENT;
        }
        signals_deliver_fault(&stop->fault);
        break;
    case STOP_UNSUPPORTED:
        if (!stop->mnemonic)
            refuse("has an instruction that the tracer cannot decode, at %#" PRIx64,
                   self.state.rip);
        refuse("uses a rare form of %s, at %#" PRIx64, stop->mnemonic, self.state.rip);
    default:
        answer(stop);
    }
}

void run_thread(void)
{
    while (!self.has_ended) {
        if (self.is_stopped) {
            turns_spend(BUDGET);
            turns_spin();
        } else if (kernel_has_signal) {
            signals_deliver_caught();
        } else {
            struct stop stop;
            uint64_t budget = turns_budget();
            translator_stop_at_spins(turns_have_rival());
            translator_run(&self.state, MIN(budget, BUDGET), &stop);
            if (host.settings.has_origin)
                clock_count(stop.instructions);
            /* Another thread's turn must not come between a block and the note that cuts it. */
            turns_count(stop.instructions);
            handle(&stop);
            if (!self.has_ended)
                turns_spend(0);
        }
    }
}
