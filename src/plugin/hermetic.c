/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/hermetic.h"

#include "plugin/hermetic_addresses.h"
#include "plugin/hermetic_clock.h"
#include "plugin/hermetic_listing.h"
#include "plugin/hermetic_machine.h"
#include "plugin/hermetic_paths.h"
#include "plugin/host.h"
#include "plugin/mappings.h"
#include "plugin/stream.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

static bool is_x86, is_riscv;
static bool knows_calls; /* the guest's numbers and structures; else only libc's are replaced */
static _Atomic uint64_t random_state;
static THREAD_LOCAL struct guest_call call;

bool hermetic_prepare(const char *target, int argc, char **argv)
{
    is_x86 = strcmp(target, "x86_64") == 0;
    random_state = host.settings.hermetic.random;
    is_riscv = strcmp(target, "riscv64") == 0;
    knows_calls = is_x86 || is_riscv || strcmp(target, "aarch64") == 0;
    /* A wait for a deadline would end at once if the clock were fixed and the wait left alone. */
    return (!knows_calls || clock_prepare(host.settings.hermetic.nanoseconds)) &&
           machine_prepare(is_x86) && addresses_prepare() && paths_prepare(argc, argv);
}

struct hermetic_state hermetic_state(void)
{
    return (struct hermetic_state){clock_elapsed(), random_state};
}

void hermetic_leak(enum hermetic_leak leak)
{
    if (host.control)
        atomic_fetch_or(&host.control->leaks, 1U << leak);
}

/* SplitMix64. */
static uint64_t next_random(void)
{
    const uint64_t step = 0x9e3779b97f4a7c15;
    uint64_t bits = atomic_fetch_add(&random_state, step) + step;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

void hermetic_after_fork(bool is_child)
{
    uint64_t seed = next_random();
    if (is_child)
        random_state = seed;
}

static void fill_random(char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t bits = next_random();
        memcpy(bytes + at, &bits, size - at < sizeof bits ? size - at : sizeof bits);
    }
}

static bool is_random_device(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISCHR(status.st_mode) &&
           (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
}

static void correct_read(size_t size)
{
    if (!is_random_device((int)call.arguments[0]))
        return;
    if (call.kind != CALL_READV) {
        fill_random(guest_argument(&call, 1), size);
        return;
    }
    for (const struct iovec *piece = guest_argument(&call, 1); size; piece++) {
        size_t part = piece->iov_len < size ? piece->iov_len : size;
        fill_random(guest_memory(&call, (uintptr_t)piece->iov_base), part);
        size -= part;
    }
}

static bool is_counter_read(const uint8_t *bytes, size_t size)
{
    if (is_x86)
        return (size == 2 && memcmp(bytes, "\x0f\x31", 2) == 0) ||   /* rdtsc */
               (size == 3 && memcmp(bytes, "\x0f\x01\xf9", 3) == 0); /* rdtscp */
    uint32_t word = 0;
    if (is_riscv && size == sizeof word)
        memcpy(&word, bytes, sizeof word);
    return (word & 0xffcff07f) == 0xc0002073; /* rdcycle, rdtime and rdinstret */
}

static bool reads_counter(const struct code_block *block)
{
    const uint8_t *bytes = block->data + block->count;
    for (unsigned i = 0; i < block->count; bytes += block->data[i++])
        if (is_counter_read(bytes, block->data[i]))
            return true;
    return false;
}

void hermetic_watch_block(struct qemu_plugin_tb *translated, const struct code_block *block)
{
    if (!knows_calls) {
        hermetic_leak(LEAK_ARCHITECTURE);
        return;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a hook's data is a pointer. */
    void *count = (void *)(uintptr_t)block->count;
    qemu_plugin_register_vcpu_tb_exec_cb(translated, clock_count, QEMU_PLUGIN_CB_NO_REGS, count);
    /* glibc's loader times itself at every start, and decides nothing by that. */
    if (reads_counter(block) && !mappings_is_loader(block->mapping))
        hermetic_leak(LEAK_COUNTER);
}

/* The other architectures agree on these numbers, but for MIPS's base. Closing matters, as it may
 * take away a directory's alias. */
static enum call_kind kind_of_closing(int64_t number)
{
    const int64_t mips_base = 4000, close = 6, close_range = 436;
    if (number % mips_base == close_range)
        return CALL_CLOSE_RANGE;
    return number % mips_base == close ? CALL_CLOSE : CALL_OTHER;
}

static enum call_kind kind_of(int64_t number)
{
#define GUEST_CALL_NUMBERS(name, x86, generic) {generic, x86},
    static const int16_t numbers[][2] = {GUEST_CALLS(GUEST_CALL_NUMBERS)};
    for (unsigned kind = 0; number >= 0 && kind < CALL_OTHER; kind++)
        if (numbers[kind][is_x86] == number)
            return kind;
    return CALL_OTHER;
}

void hermetic_enter_syscall(int64_t number, const uint64_t arguments[6], uintptr_t guest_base)
{
    call.kind = knows_calls ? kind_of(number) : kind_of_closing(number);
    call.guest_base = guest_base;
    memcpy(call.arguments, arguments, sizeof call.arguments);
    clock_enter_syscall(&call);
}

void hermetic_leave_syscall(int64_t result)
{
    clock_leave_syscall(result);
    paths_leave_syscall(&call, result);
    if (result < 0)
        return;
    switch (call.kind) {
    case CALL_GETRANDOM:
        fill_random(guest_argument(&call, 0), (size_t)result);
        break;
    case CALL_READ:
    case CALL_PREAD:
    case CALL_READV:
        correct_read((size_t)result);
        break;
    case CALL_GETDENTS:
        listing_sort(&call, (size_t)result);
        break;
    case CALL_LSEEK:
        listing_check_seek(&call);
        break;
    case CALL_GETPID:
    case CALL_GETPPID:
        hermetic_leak(LEAK_PROCESS_ID);
        break;
    case CALL_CONNECT:
        hermetic_leak(LEAK_NETWORK);
        break;
    case CALL_ALARM:
    case CALL_SETITIMER:
    case CALL_TIMER_SETTIME:
    case CALL_TIMERFD_SETTIME:
        hermetic_leak(LEAK_TIMER);
        break;
    default:
        machine_correct(&call);
    }
}
