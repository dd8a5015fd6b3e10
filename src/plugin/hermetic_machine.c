/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "plugin/hermetic_machine.h"

#include "plugin/hermetic_imports.h"
#include "plugin/hermetic_paths.h"

#include <stddef.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MEMORY_BYTES (16UL << 30)
#define STACK_BYTES (8UL << 20)

static uint32_t user, group;
static size_t owner_offset; /* of st_uid in the guest's struct stat; st_gid follows */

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
        IMPORT("getuid", fixed_id),           IMPORT("geteuid", fixed_id),
        IMPORT("getgid", fixed_id),           IMPORT("getegid", fixed_id),
        IMPORT("getresuid", fixed_ids),       IMPORT("getresgid", fixed_ids),
        IMPORT("getgroups", fixed_getgroups), IMPORT("sysinfo", fixed_sysinfo),
        IMPORT("syscall", fixed_syscall),     IMPORT("getcwd", fixed_getcwd),
        {0},
    };
    user = geteuid();
    group = getegid();
    owner_offset = is_x86 ? 28 : 24;
    return imports_replace(imports);
}

static void correct_owner(char *status, size_t offset)
{
    uint32_t ids[2];
    memcpy(ids, status + offset, sizeof ids);
    ids[0] = ids[0] == user ? 0 : ids[0];
    ids[1] = ids[1] == group ? 0 : ids[1];
    memcpy(status + offset, ids, sizeof ids);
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
    case CALL_STAT:
    case CALL_FSTAT:
    case CALL_LSTAT:
    case CALL_FSTATAT:
        correct_owner(guest_argument(call, call->kind == CALL_FSTATAT ? 2 : 1), owner_offset);
        break;
    case CALL_STATX:
        correct_owner(guest_argument(call, 4), offsetof(struct statx, stx_uid));
        break;
    case CALL_UNAME:
        correct_names(guest_argument(call, 0));
        break;
    case CALL_GETCPU:
        for (unsigned i = 0; i < 2; i++)
            if (call->arguments[i])
                memset(guest_argument(call, i), 0, sizeof(uint32_t));
        break;
    case CALL_PRLIMIT:
        if ((int)call->arguments[1] == RLIMIT_STACK && call->arguments[3])
            memcpy(guest_argument(call, 3), &(struct rlimit){STACK_BYTES, RLIM_INFINITY},
                   sizeof(struct rlimit));
        break;
    default:
        break;
    }
}
