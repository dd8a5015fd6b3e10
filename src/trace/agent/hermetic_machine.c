/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic_machine.h"

#include "trace/agent/hermetic_paths.h"
#include "trace/agent/hermetic_status.h"
#include "trace/plugin/hermetic_imports.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MEMORY_BYTES (16UL << 30)

static uid_t fixed_id(void)
{
    return 0;
}

static int fixed_ids(uid_t *real, uid_t *effective, uid_t *saved)
{
    *real = *effective = *saved = 0;
    return 0;
}

static int fixed_getgroups(void)
{
    return 0;
}

static int fixed_sysinfo(struct sysinfo *info)
{
    *info = (struct sysinfo){
        .totalram = MEMORY_BYTES, .freeram = MEMORY_BYTES, .procs = 1, .mem_unit = 1};
    return 0;
}

/* x86-64 and AArch64 pass these as they would the variable arguments of syscall(). */
static long fixed_syscall(long number, void *a, void *b, void *c, void *d, void *e, void *f)
{
    if (number == SYS_getcwd)
        return paths_getcwd(a, (size_t)b);
    const uint64_t first_core = 1;
    if (number != SYS_sched_getaffinity || (uint32_t)(size_t)b < sizeof first_core)
        return syscall(number, a, b, c, d, e, f);
    memcpy(c, &first_core, sizeof first_core);
    return sizeof first_core;
}

static char *fixed_getcwd(char *buffer, size_t size)
{
    if (!buffer)
        return getcwd(buffer, size);
    return paths_getcwd(buffer, size) < 0 ? NULL : buffer;
}

bool machine_prepare(bool is_x86)
{
    static const struct import imports[] = {
        IMPORT("getuid", fixed_id),
        IMPORT("geteuid", fixed_id),
        IMPORT("getgid", fixed_id),
        IMPORT("getegid", fixed_id),
        IMPORT("getresuid", fixed_ids),
        IMPORT("getresgid", fixed_ids),
        IMPORT("getgroups", fixed_getgroups),
        IMPORT("sysinfo", fixed_sysinfo),
        IMPORT("syscall", fixed_syscall),
        IMPORT("getcwd", fixed_getcwd),
        {0},
    };
    status_prepare(is_x86);
    return imports_replace(imports);
}

static void correct_names(struct utsname *names)
{
    struct utsname fixed = {"Linux", "takt", "6.1.0", "#1", "", "(none)"};
    memcpy(fixed.machine, names->machine, strnlen(names->machine, sizeof fixed.machine));
    *names = fixed;
}

void machine_correct(const struct guest_call *call)
{
    switch (call->kind) {
    case GUEST_STAT:
    case GUEST_FSTAT:
    case GUEST_LSTAT:
    case GUEST_FSTATAT:
        status_correct(guest_argument(call, call->kind == GUEST_FSTATAT ? 2 : 1));
        break;
    case GUEST_STATX:
        status_correct_extended(guest_argument(call, 4));
        break;
    case GUEST_UNAME:
        correct_names(guest_argument(call, 0));
        break;
    case GUEST_GETCPU:
        for (unsigned i = 0; i < 2; i++)
            if (call->arguments[i])
                memset(guest_argument(call, i), 0, sizeof(uint32_t));
        break;
    default:
        break;
    }
}
