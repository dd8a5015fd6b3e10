/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic.h"

#include "trace/agent/hermetic_clock.h"
#include "trace/agent/hermetic_listing.h"
#include "trace/agent/hermetic_machine.h"
#include "trace/agent/hermetic_paths.h"
#include "trace/agent/hermetic_status.h"
#include "trace/agent/host.h"
#include "trace/agent/inputs.h"
#include "trace/agent/stream.h"

#include <string.h>
#include <sys/uio.h>

static bool is_x86;
static bool knows_calls; /* the guest's numbers and structures; else only libc's are replaced */
static _Atomic uint64_t random_state, emulator_state;
static THREAD_LOCAL struct guest_call call;

/* SplitMix64. */
static uint64_t next_random(_Atomic uint64_t *state)
{
    const uint64_t step = 0x9e3779b97f4a7c15;
    uint64_t bits = atomic_fetch_add(state, step) + step;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t hermetic_emulator_random(void)
{
    return next_random(&emulator_state);
}

bool hermetic_prepare(const char *target, int argc, char **argv)
{
    is_x86 = strcmp(target, "x86_64") == 0;
    random_state = host.settings.origin.state.random;
    emulator_state = host.settings.origin.state.emulator_random;
    knows_calls = is_x86 || strcmp(target, "riscv64") == 0 || strcmp(target, "aarch64") == 0;
    if (knows_calls)
        clock_prepare(host.settings.origin);
    if (!host.settings.is_hermetic)
        return true;
    status_prepare(is_x86);
    return paths_prepare(argc, argv);
}

bool hermetic_knows_calls(void)
{
    return knows_calls;
}

struct hermetic_state hermetic_state(void)
{
    return (struct hermetic_state){clock_elapsed(), random_state, emulator_state};
}

bool hermetic_fixes_calls(void)
{
    return host.settings.is_hermetic && knows_calls;
}

void hermetic_leak(enum hermetic_leak leak)
{
    if (host.control)
        atomic_fetch_or(&host.control->leaks, 1U << leak);
}

void hermetic_after_fork(bool is_child)
{
    uint64_t seed = next_random(&random_state), emulator_seed = next_random(&emulator_state);
    if (is_child) {
        random_state = seed;
        emulator_state = emulator_seed;
    }
}

static void fill_random(char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t bits = next_random(&random_state);
        memcpy(bytes + at, &bits, size - at < sizeof bits ? size - at : sizeof bits);
    }
}

static void correct_read(size_t size)
{
    if (!inputs_is_random_device((int)call.arguments[0]))
        return;
    if (call.kind != GUEST_READV) {
        fill_random(guest_argument(&call, 1), size);
        return;
    }
    for (const struct iovec *piece = guest_argument(&call, 1); size; piece++) {
        size_t part = piece->iov_len < size ? piece->iov_len : size;
        fill_random(guest_memory(&call, (uintptr_t)piece->iov_base), part);
        size -= part;
    }
}

/* The other architectures agree on these numbers, but for MIPS's base. Closing matters, as it may
 * take away a directory's alias. */
static enum call_kind kind_of_closing(int64_t number)
{
    const int64_t mips_base = 4000, close = 6, close_range = 436;
    if (number % mips_base == close_range)
        return GUEST_CLOSE_RANGE;
    return number % mips_base == close ? GUEST_CLOSE : GUEST_OTHER;
}

static enum call_kind kind_of(int64_t number)
{
#define GUEST_CALL_NUMBERS(name, x86, generic) {generic, x86},
    static const int16_t numbers[][2] = {GUEST_CALLS(GUEST_CALL_NUMBERS)};
    for (unsigned kind = 0; number >= 0 && kind < GUEST_OTHER; kind++)
        if (numbers[kind][is_x86] == number)
            return kind;
    return GUEST_OTHER;
}

void hermetic_enter_syscall(int64_t number, const uint64_t arguments[6], uintptr_t guest_base)
{
    call.kind = knows_calls ? kind_of(number) : kind_of_closing(number);
    call.guest_base = guest_base;
    memcpy(call.arguments, arguments, sizeof call.arguments);
    clock_enter_syscall(&call);
}

static void correct_random(size_t size)
{
    if (call.kind == GUEST_GETRANDOM)
        fill_random(guest_argument(&call, 0), size);
    else if (call.kind == GUEST_READ || call.kind == GUEST_PREAD || call.kind == GUEST_READV)
        correct_read(size);
}

void hermetic_leave_syscall(int64_t result)
{
    clock_leave_syscall(result);
    if (result >= 0)
        correct_random((size_t)result);
    if (!host.settings.is_hermetic)
        return;
    paths_leave_syscall(&call, result);
    if (result < 0)
        return;
    switch (call.kind) {
    case GUEST_GETDENTS:
        listing_sort(&call, (size_t)result);
        break;
    case GUEST_LSEEK:
        listing_check_seek(&call);
        break;
    default:
        machine_correct(&call);
    }
}
