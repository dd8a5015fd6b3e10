/* The layout is that of arch/x86/kernel/signal_64.c and fpu/signal.c. */
#include "trace/runtime/signal_frame.h"

#include "trace/runtime/kernel.h"
#include "trace/runtime/processor.h"
#include "trace/runtime/thread.h"

#include <errno.h>
#include <immintrin.h>

#define SS_AUTODISARM ((int)(1U << 31))

enum {
    RED_ZONE_BYTES = 128,
    MIN_STACK_BYTES = 2048,
    CONTEXT_FLAGS = 7, /* UC_FP_XSTATE, UC_SIGCONTEXT_SS, UC_STRICT_RESTORE_SS */
    DIRECTION_FLAG = 0x400,
    USER_FLAGS = 0x40dd5, /* which a handler may change */

    LEGACY_COMPONENTS = 3,
    AVX_COMPONENTS = 7,
    AVX_BYTES = 832,
    XSAVE_MXCSR_MASK = 28,
    XSAVE_DESCRIPTION = 464,
};

#define USER_SEGMENTS 0x002b000000000033

struct frame {
    uint64_t return_address;
    uint64_t flags, link;
    stack_t stack;
    mcontext_t machine;
    uint64_t mask;
    siginfo_t info;
};

static const uint8_t slots[GPR_COUNT] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

static bool holds(const stack_t *stack, uint64_t pointer)
{
    return pointer - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

static bool is_on_signal_stack(void)
{
    return !(self.signal_stack.ss_flags & SS_AUTODISARM) &&
           holds(&self.signal_stack, self.state.gpr[RSP]);
}

static stack_t describe_stack(void)
{
    stack_t stack = self.signal_stack;
    stack.ss_flags |= !stack.ss_size ? SS_DISABLE : is_on_signal_stack() ? SS_ONSTACK : 0;
    return stack;
}

static int64_t set_stack(stack_t wanted)
{
    int mode = wanted.ss_flags & ~SS_AUTODISARM;
    if (is_on_signal_stack())
        return -EPERM;
    if (mode && mode != SS_DISABLE && mode != SS_ONSTACK)
        return -EINVAL;
    if (mode != SS_DISABLE && wanted.ss_size < MIN_STACK_BYTES)
        return -ENOMEM;
    wanted.ss_flags &= SS_AUTODISARM;
    self.signal_stack = mode == SS_DISABLE ? (stack_t){0} : wanted;
    return 0;
}

int64_t signal_frame_set_stack(const uint64_t arguments[6])
{
    stack_t former = describe_stack(), wanted;
    if (arguments[0] && !copy_from_guest(&wanted, arguments[0], sizeof wanted))
        return -EFAULT;
    int64_t result = arguments[0] ? set_stack(wanted) : 0;
    if (!result && arguments[1] && !copy_to_guest(arguments[1], &former, sizeof former))
        return -EFAULT;
    return result;
}

static uint64_t *components_in_use(void)
{
    return (uint64_t *)(self.state.xsave + XSAVE_HEADER);
}

/* The frame grows for AVX-512 only where the program knows of that, or has used it. Returns where
 * the vectors are, or 0. */
static uint64_t push_vectors(uint64_t top)
{
    bool is_wide = (processor_xcr0() | *components_in_use()) & XSAVE_COMPONENTS & ~AVX_COMPONENTS;
    const uint32_t bytes = is_wide ? XSAVE_BYTES : AVX_BYTES, ending = FP_XSTATE_MAGIC2;
    struct _fpx_sw_bytes description = {.magic1 = FP_XSTATE_MAGIC1,
                                        .extended_size = bytes + sizeof ending,
                                        .xstate_bv = is_wide ? XSAVE_COMPONENTS : AVX_COMPONENTS,
                                        .xstate_size = bytes};
    memcpy(self.state.xsave + XSAVE_DESCRIPTION, &description, sizeof description);
    *components_in_use() |= LEGACY_COMPONENTS; /* so that a handler's changes to them count */
    uint64_t place = (top - description.extended_size) & -(uint64_t)alignof(struct guest_state);
    bool is_written = copy_to_guest(place, self.state.xsave, bytes) &&
                      copy_to_guest(place + bytes, &ending, sizeof ending);
    return is_written ? place : 0;
}

static mcontext_t describe_machine(const struct fault *cause, uint64_t vectors)
{
    mcontext_t machine = {.fpregs = (fpregset_t)vectors};
    for (unsigned i = 0; i < GPR_COUNT; i++)
        machine.gregs[slots[i]] = (greg_t)self.state.gpr[i];
    machine.gregs[REG_RIP] = (greg_t)self.state.rip;
    machine.gregs[REG_EFL] = (greg_t)(self.state.rflags | cause->resume_flag);
    machine.gregs[REG_CSGSFS] = USER_SEGMENTS;
    machine.gregs[REG_ERR] = (greg_t)cause->error_code;
    machine.gregs[REG_TRAPNO] = (greg_t)cause->trap;
    machine.gregs[REG_OLDMASK] = (greg_t)self.signal_mask;
    machine.gregs[REG_CR2] = (greg_t)cause->address;
    return machine;
}

bool signal_frame_push(const struct action *action, const struct fault *cause)
{
    struct guest_state *state = &self.state;
    const stack_t *stack = &self.signal_stack;
    bool is_nested = is_on_signal_stack();
    bool switches = action->flags & SA_ONSTACK && stack->ss_size && !is_nested;
    uint64_t top =
        switches ? (uintptr_t)stack->ss_sp + stack->ss_size : state->gpr[RSP] - RED_ZONE_BYTES;
    uint64_t vectors = action->flags & SA_RESTORER ? push_vectors(top) : 0;
    uint64_t place = ((vectors - sizeof(struct frame)) & -UINT64_C(16)) - sizeof(uint64_t);
    if (!vectors || ((switches || is_nested) && !holds(stack, place)))
        return false;
    struct frame frame = {.return_address = action->restorer,
                          .flags = CONTEXT_FLAGS,
                          .stack = *stack,
                          .machine = describe_machine(cause, vectors),
                          .mask = self.signal_mask,
                          .info = cause->info};
    frame.stack.ss_flags |= stack->ss_size ? 0 : SS_DISABLE;
    if (!copy_to_guest(place, &frame, sizeof frame))
        return false;
    if (stack->ss_flags & SS_AUTODISARM)
        self.signal_stack = (stack_t){0};
    state->gpr[RAX] = 0;
    state->gpr[RDI] = (uint64_t)cause->info.si_signo;
    state->gpr[RSI] = place + offsetof(struct frame, info);
    state->gpr[RDX] = place + offsetof(struct frame, flags);
    state->gpr[RSP] = place;
    state->rip = action->handler;
    state->rflags &= ~(uint64_t)DIRECTION_FLAG;
    guest_state_clear_vectors(state);
    return true;
}

/* Whatever the handler wrote there, xrstor must not fault. */
__attribute__((target("xsave"))) static bool pop_vectors(uint64_t place)
{
    uint8_t *xsave = self.state.xsave;
    uint32_t known_mxcsr, mxcsr;
    memcpy(&known_mxcsr, xsave + XSAVE_MXCSR_MASK, sizeof known_mxcsr);
    guest_state_clear_vectors(&self.state);
    if (!place || !copy_from_guest(xsave, place, XSAVE_HEADER))
        return !place;
    memcpy(&mxcsr, xsave + XSAVE_MXCSR, sizeof mxcsr);
    mxcsr &= known_mxcsr;
    memcpy(xsave + XSAVE_MXCSR, &mxcsr, sizeof mxcsr);

    struct _fpx_sw_bytes description;
    memcpy(&description, xsave + XSAVE_DESCRIPTION, sizeof description);
    uint32_t bytes = description.xstate_size;
    bool is_extended =
        description.magic1 == FP_XSTATE_MAGIC1 && (bytes == AVX_BYTES || bytes == XSAVE_BYTES);
    bool is_read = !is_extended || copy_from_guest(xsave + XSAVE_HEADER, place + XSAVE_HEADER,
                                                   bytes - XSAVE_HEADER);
    uint64_t in_use =
        is_extended ? *components_in_use() & description.xstate_bv : LEGACY_COMPONENTS;
    memset(xsave + XSAVE_HEADER, 0, XSAVE_HEADER_BYTES);
    *components_in_use() = in_use & XSAVE_COMPONENTS & (uint64_t)_xgetbv(0);
    return is_read;
}

bool signal_frame_pop(uint64_t *mask)
{
    struct guest_state *state = &self.state;
    struct frame frame;
    if (!copy_from_guest(&frame, state->gpr[RSP] - sizeof frame.return_address,
                         offsetof(struct frame, info)))
        return false;
    const greg_t *registers = frame.machine.gregs;
    for (unsigned i = 0; i < GPR_COUNT; i++)
        state->gpr[i] = (uint64_t)registers[slots[i]];
    state->rip = (uint64_t)registers[REG_RIP];
    state->rflags = (state->rflags & ~(uint64_t)USER_FLAGS) | (registers[REG_EFL] & USER_FLAGS);
    set_stack(frame.stack);
    *mask = frame.mask;
    return pop_vectors((uintptr_t)frame.machine.fpregs);
}
