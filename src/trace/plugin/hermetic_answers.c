/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/hermetic_answers.h"

#include "trace/agent/cores.h"
#include "trace/agent/hermetic.h"
#include "trace/agent/hermetic_clock.h"
#include "trace/agent/hermetic_machine.h"
#include "trace/agent/hermetic_paths.h"
#include "trace/agent/host.h"
#include "trace/agent/inputs.h"
#include "trace/plugin/hermetic_addresses.h"
#include "trace/plugin/hermetic_imports.h"
#include "trace/plugin/patch.h"
#include "trace/plugin/waits.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Under -seed QEMU draws from this. GLib's own would repeat itself after each fork and exec. */
static uint32_t fixed_g_rand_int(void)
{
    return (uint32_t)hermetic_emulator_random();
}

static uid_t fixed_id(void)
{
    return MACHINE_USER;
}

static int fixed_ids(uid_t *real, uid_t *effective, uid_t *saved)
{
    *real = *effective = *saved = MACHINE_USER;
    return 0;
}

static int fixed_getgroups(void)
{
    return 0;
}

static int fixed_fchownat(int directory, const char *path, uid_t user, gid_t group, int flags)
{
    return fchownat(directory, path, machine_real_user(user), machine_real_group(group), flags);
}

static int fixed_chown(const char *path, uid_t user, gid_t group)
{
    return fixed_fchownat(AT_FDCWD, path, user, group, 0);
}

static int fixed_lchown(const char *path, uid_t user, gid_t group)
{
    return fixed_fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW);
}

static int fixed_fchown(int file, uid_t user, gid_t group)
{
    return fchown(file, machine_real_user(user), machine_real_group(group));
}

static long syscall_with_cores(long number, long a, long b, long c, long d, long e, long f)
{
    int64_t result;
    if (!cores_call(number, (const uint64_t[]){a, b, c, d, e, f}, &result))
        return waits_syscall(number, a, b, c, d, e, f);
    if (result >= 0)
        return result;
    errno = (int)-result;
    return -1;
}

bool answers_show_cores(void)
{
    static const struct import imports[] = {IMPORT("syscall", syscall_with_cores), {0}};
    return imports_replace(imports);
}

/* x86-64 and AArch64 pass these as they would the variable arguments of syscall(). */
static long fixed_syscall(long number, void *a, void *b, void *c, void *d, void *e, void *f)
{
    if (number == SYS_getcwd)
        return paths_getcwd(a, (size_t)b);
    long result;
    if (machine_set_ids(number, (const uint64_t[]){(size_t)a, (size_t)b, (size_t)c}, &result))
        return result;
    return syscall_with_cores(number, (long)a, (long)b, (long)c, (long)d, (long)e, (long)f);
}

static char *fixed_getcwd(char *buffer, size_t size)
{
    if (!buffer)
        return getcwd(buffer, size);
    return paths_getcwd(buffer, size) < 0 ? NULL : buffer;
}

/* x86's rdtsc and rdtscp call this. It is shorter than a jump, but padded to the next function. */
static void fix_counter(void)
{
    void *function = dlsym(RTLD_DEFAULT, "cpu_get_tsc");
    if (function && (uintptr_t)function % PATCH_JUMP_BYTES == 0 &&
        patch_jump(function, (uintptr_t)clock_fixed_counter) && host.settings.is_hermetic)
        inputs_note_fixed_counter();
}

bool answers_prepare(void)
{
    static const struct import chance[] = {IMPORT("g_rand_int", fixed_g_rand_int), {0}};
    static const struct import clocks[] = {
        IMPORT("clock_gettime", clock_fixed_gettime),
        IMPORT("gettimeofday", clock_fixed_gettimeofday),
        IMPORT("time", clock_fixed_time),
        IMPORT("times", clock_fixed_times),
        IMPORT("getrusage", clock_fixed_getrusage),
        {0},
    };
    static const struct import machine[] = {
        IMPORT("getuid", fixed_id),
        IMPORT("geteuid", fixed_id),
        IMPORT("getgid", fixed_id),
        IMPORT("getegid", fixed_id),
        IMPORT("getresuid", fixed_ids),
        IMPORT("getresgid", fixed_ids),
        IMPORT("getgroups", fixed_getgroups),
        IMPORT("chown", fixed_chown),
        IMPORT("lchown", fixed_lchown),
        IMPORT("fchown", fixed_fchown),
        IMPORT("fchownat", fixed_fchownat),
        IMPORT("sysinfo", machine_sysinfo),
        IMPORT("syscall", fixed_syscall),
        IMPORT("getcwd", fixed_getcwd),
        /* QEMU resolves the program's path, for its stack and for /proc/self/exe. */
        IMPORT("realpath", paths_realpath),
        IMPORT("__realpath_chk", paths_realpath),
        {0},
    };
    /* A wait for a deadline would end at once if the clock were fixed and the wait left alone. */
    if (!imports_replace(chance) || (hermetic_knows_calls() && !imports_replace(clocks)))
        return false;
    if (hermetic_knows_calls())
        fix_counter();
    return !host.settings.is_hermetic || (imports_replace(machine) && addresses_prepare());
}

static void on_block(unsigned cpu, void *instructions)
{
    (void)cpu;
    clock_count((uintptr_t)instructions);
}

void answers_watch_block(struct qemu_plugin_tb *translated, const struct code_block_record *block)
{
    if (!hermetic_knows_calls()) {
        hermetic_leak(LEAK_ARCHITECTURE);
        return;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a hook's data is a pointer. */
    void *count = (void *)(uintptr_t)block->count;
    qemu_plugin_register_vcpu_tb_exec_cb(translated, on_block, QEMU_PLUGIN_CB_NO_REGS, count);
}
