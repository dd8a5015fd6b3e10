#include "trace/runtime/processor.h"

#include "trace/agent/cores.h"
#include "trace/agent/hermetic.h"
#include "trace/agent/hermetic_clock.h"
#include "trace/agent/host.h"

#include <sched.h>
#include <sys/random.h>
#include <x86intrin.h>

enum {
    CARRY_FLAG = 0x001,
    STATUS_FLAGS = 0x8d5,
    NODE_SHIFT = 12, /* in what Linux puts in TSC_AUX */
};

uint64_t processor_xcr0(void)
{
    return host.settings.cpuid.xcr0;
}

unsigned processor_xsave_bytes(void)
{
    return host.settings.cpuid.xsave_bytes;
}

uint64_t processor_hwcap(void)
{
    return cpuid_look_up(&host.settings.cpuid, 1, 0).edx;
}

uint64_t processor_hwcap2(void)
{
    return 0; /* as under QEMU */
}

static void answer_cpuid(struct guest_state *state)
{
    struct cpuid_answer answer =
        cpuid_look_up(&host.settings.cpuid, (uint32_t)state->gpr[RAX], (uint32_t)state->gpr[RCX]);
    state->gpr[RAX] = answer.eax;
    state->gpr[RBX] = answer.ebx;
    state->gpr[RCX] = answer.ecx;
    state->gpr[RDX] = answer.edx;
}

static void set_edx_eax(struct guest_state *state, uint64_t value)
{
    state->gpr[RAX] = (uint32_t)value;
    state->gpr[RDX] = value >> 32;
}

static uint64_t read_counter(void)
{
    return host.settings.has_origin ? clock_fixed_counter() : __rdtsc();
}

static uint32_t read_processor_id(void)
{
    unsigned cpu = 0, node = 0;
    if (host.settings.cores)
        cpu = cores_current();
    else if (!host.settings.has_origin)
        getcpu(&cpu, &node);
    return node << NODE_SHIFT | cpu;
}

static void answer_random(struct guest_state *state, const struct stop *stop)
{
    uint64_t value = 0, *target = &state->gpr[stop->gpr];
    bool is_ready = true;
    if (host.settings.has_origin)
        value = hermetic_emulator_random();
    else
        is_ready = getrandom(&value, sizeof value, 0) == sizeof value;
    if (stop->bytes == sizeof(uint16_t))
        *target = (*target & ~(uint64_t)UINT16_MAX) | (uint16_t)value;
    else
        *target = stop->bytes == sizeof(uint32_t) ? (uint32_t)value : value;
    state->rflags = (state->rflags & ~(uint64_t)STATUS_FLAGS) | (is_ready ? CARRY_FLAG : 0);
}

bool processor_answer(struct guest_state *state, const struct stop *stop)
{
    switch (stop->reason) {
    case STOP_CPUID:
        answer_cpuid(state);
        return true;
    case STOP_XGETBV:
        if ((uint32_t)state->gpr[RCX] != 0)
            return false;
        set_edx_eax(state, processor_xcr0());
        return true;
    case STOP_RDTSCP:
        state->gpr[RCX] = read_processor_id();
        set_edx_eax(state, read_counter());
        return true;
    case STOP_RDTSC:
        set_edx_eax(state, read_counter());
        return true;
    case STOP_RDPID:
        state->gpr[stop->gpr] = read_processor_id();
        return true;
    case STOP_RANDOM:
        answer_random(state, stop);
        return true;
    default:
        return false;
    }
}
