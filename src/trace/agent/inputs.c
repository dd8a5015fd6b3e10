/* SPDX-License-Identifier: MIT */
#include "trace/agent/inputs.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"
#include "trace/agent/machine_files.h"
#include "trace/agent/mappings.h"
#include "trace/agent/turns.h"
#include "trace/calls/guest_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

/* Instructions of four bytes. */
static const struct pattern {
    const char *target;
    uint32_t mask, bits;
    enum hermetic_leak leak;
} patterns[] = {
    {"aarch64", 0xffffffc0, 0xd53b2400, LEAK_RANDOM},  /* rndr, rndrrs */
    {"aarch64", 0xffffff60, 0xd53be040, LEAK_CLOCK},   /* cntvct_el0, cntvctss_el0 */
    {"riscv64", 0xffcff07f, 0xc0002073, LEAK_COUNTER}, /* rdcycle, rdtime, rdinstret */
    {"riscv64", 0xfff0007f, 0x01500073, LEAK_RANDOM},  /* the CSR seed */
    {"ppc64", 0xfc1effbe, 0x7c0c42a6, LEAK_COUNTER},   /* mftb, mftbu */
    {"ppc64", 0xfc0007fe, 0x7c0005e6, LEAK_RANDOM},    /* darn */
    {"s390x", 0xffff0000, 0xb2050000, LEAK_COUNTER},   /* stck */
    {"s390x", 0xfffb0000, 0xb2780000, LEAK_COUNTER},   /* stcke, stckf */
    {"s390x", 0xffff0000, 0xb93c0000, LEAK_RANDOM},    /* prno */
};

uint64_t inputs_random_slot = UINT64_MAX;

static const struct pattern *first_pattern, *patterns_end;
static bool is_x86, has_glibc, has_fixed_counter, has_fixed_ids;
static _Atomic bool has_malloc_key;

void inputs_prepare(const char *target)
{
    is_x86 = !strcmp(target, "x86_64") || !strcmp(target, "i386");
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        if (!strstr(target, patterns[i].target))
            continue;
        first_pattern = first_pattern ? first_pattern : &patterns[i];
        patterns_end = &patterns[i + 1];
    }
}

void inputs_note_fixed_counter(void)
{
    has_fixed_counter = true;
}

void inputs_note_fixed_ids(void)
{
    has_fixed_ids = true;
}

void inputs_start(uint64_t random_slot)
{
    if (host.settings.is_hermetic)
        return;
    if (random_slot)
        inputs_random_slot = random_slot;
    else
        hermetic_leak(LEAK_RANDOM); /* for all that can be told */
}

/* Each of these gives LEAK_KINDS for an instruction that reads nothing from outside. */
static enum hermetic_leak x86_leak(const uint8_t *bytes, size_t size)
{
    while (size > 2 && (*bytes == 0x66 || (*bytes & 0xf0) == 0x40)) /* operand size, REX */
        bytes++, size--;
    if ((size == 2 && !memcmp(bytes, "\x0f\x31", 2)) ||   /* rdtsc */
        (size == 3 && !memcmp(bytes, "\x0f\x01\xf9", 3))) /* rdtscp */
        return LEAK_COUNTER;
    if (size == 3 && !memcmp(bytes, "\x0f\xc7", 2) && bytes[2] >= 0xf0) /* rdrand, rdseed */
        return LEAK_RANDOM;
    return LEAK_KINDS;
}

static enum hermetic_leak pattern_leak(const uint8_t *bytes, size_t size)
{
    if (size != sizeof(uint32_t))
        return LEAK_KINDS;
    uint64_t word = guest_load((const char *)bytes, size);
    for (const struct pattern *pattern = first_pattern; pattern != patterns_end; pattern++)
        if ((word & pattern->mask) == pattern->bits)
            return pattern->leak;
    return LEAK_KINDS;
}

void inputs_watch_block(const struct code_block_record *block)
{
    /* glibc's loader times itself at every start, and decides nothing by that. */
    if (mappings_is_loader(block->mapping))
        return;
    const uint8_t *bytes = block->data + block->count;
    for (unsigned i = 0; i < block->count; bytes += block->data[i++]) {
        enum hermetic_leak leak = (is_x86 ? x86_leak : pattern_leak)(bytes, block->data[i]);
        bool is_fixed = leak == LEAK_COUNTER ? has_fixed_counter : host.settings.is_hermetic;
        if (leak != LEAK_KINDS && !is_fixed)
            hermetic_leak(leak);
    }
}

bool inputs_needs_accesses(void)
{
    /* glibc's own use of AT_RANDOM may yet be forgiven. */
    uint32_t undecided = has_glibc ? 0 : 1U << LEAK_AUXILIARY_RANDOM;
    return inputs_random_slot != UINT64_MAX && !atomic_load(&host.control->has_threads) &&
           !leaks_vary(atomic_load(&host.control->leaks) & ~undecided);
}

void inputs_note_random_slot(void)
{
    hermetic_leak(LEAK_AUXILIARY_RANDOM);
}

/* glibc takes the pointer to AT_RANDOM, for its stack canary and its pointer guard, whose values
 * steer nothing. It then registers its first thread's robust list, before any of the program's own
 * code runs. Whoever else wants those bytes must fetch the pointer again. */
static void note_glibc(void)
{
    if (!has_glibc)
        atomic_fetch_and(&host.control->leaks, ~(1U << LEAK_AUXILIARY_RANDOM));
    has_glibc = true;
}

/* Whether the address is in libc.so or its zeroed data, or else the program is static. */
static bool may_be_libc_variable(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    unsigned copies = 0; /* the tracer has one of its own */
    bool follows_libc = false, is_inside = false;
    while (getline(&line, &capacity, maps) > 0) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
        bool is_libc = strstr(line, "/libc.so.");
        copies += is_libc && strstr(line, " 00000000 ");
        is_inside |= (is_libc || follows_libc) && start <= address && address < end;
        follows_libc = is_libc;
    }
    free(line);
    (void)fclose(maps);
    return is_inside || copies < 2;
}

/* glibc's malloc draws one word as it starts, which only marks freed chunks. In a static program
 * that comes before the program's own code. */
static bool is_malloc_key(const uint64_t arguments[6], uintptr_t guest_base)
{
    return has_glibc && arguments[1] == host.settings.word_bytes && arguments[2] == GRND_NONBLOCK &&
           !atomic_exchange(&has_malloc_key, true) &&
           may_be_libc_variable((uintptr_t)guest_pointer(guest_base, arguments[0]));
}

bool inputs_is_random_device(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISCHR(status.st_mode) &&
           (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
}

static bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Of the kernel's files, those that libraries read as they start tell only how it is set up. */
static bool is_changing_file(const char *path)
{
    static const char *const constant[] = {
        "/proc/self/fd",
        "/proc/self/exe",
        "/proc/self/maps",
        "/proc/self/cmdline",
        "/proc/self/cgroup",
        "/proc/self/mount",
        "/proc/mounts",
        "/proc/filesystems",
        "/proc/sys/vm/overcommit_memory",
        "/proc/sys/crypto/fips_enabled",
        "/sys/devices/system/cpu/online",
        "/sys/devices/system/cpu/possible",
        "/sys/devices/system/cpu/present",
        "/sys/kernel/mm/transparent_hugepage/enabled",
    };
    for (size_t i = 0; i < sizeof constant / sizeof *constant; i++)
        if (has_prefix(path, constant[i]))
            return false;
    return (has_prefix(path, "/proc/") || has_prefix(path, "/sys/")) &&
           !machine_file_is_fixed(path);
}

static bool has_leaked(enum hermetic_leak leak)
{
    return atomic_load(&host.control->leaks) >> leak & 1;
}

void inputs_leave_syscall(enum syscall_kind kind, const uint64_t arguments[6], int64_t result,
                          uintptr_t guest_base)
{
    if (kind == SYSCALL_SET_ROBUST_LIST) /* which QEMU refuses */
        note_glibc();
    if (result < 0)
        return;
    bool is_real = !hermetic_fixes_calls();
    switch (kind) {
    case SYSCALL_READ:
        if (is_real && !has_leaked(LEAK_RANDOM) && inputs_is_random_device((int)arguments[0]))
            hermetic_leak(LEAK_RANDOM);
        break;
    case SYSCALL_GETRANDOM:
        if (is_real && result > 0 && !is_malloc_key(arguments, guest_base))
            hermetic_leak(LEAK_RANDOM);
        break;
    case SYSCALL_GET_TIME:
        if (is_real)
            hermetic_leak(LEAK_CLOCK);
        break;
    case SYSCALL_OPEN:
    case SYSCALL_OPENAT:
        if (is_changing_file(guest_pointer(guest_base, arguments[kind == SYSCALL_OPENAT])))
            hermetic_leak(LEAK_CHANGING_FILE);
        break;
    case SYSCALL_GETPID:
        if (!has_fixed_ids)
            hermetic_leak(LEAK_PROCESS_ID);
        break;
    case SYSCALL_CONNECT:
        hermetic_leak(LEAK_NETWORK);
        break;
    case SYSCALL_SET_TIMER:
        if (!turns_keep_timers())
            hermetic_leak(LEAK_TIMER);
        break;
    default:
        break;
    }
}
