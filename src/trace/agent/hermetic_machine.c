/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic_machine.h"

#include "trace/agent/hermetic_status.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MEMORY_BYTES (16UL << 30)

int machine_sysinfo(struct sysinfo *info)
{
    *info = (struct sysinfo){
        .totalram = MEMORY_BYTES, .freeram = MEMORY_BYTES, .procs = 1, .mem_unit = 1};
    return 0;
}

uid_t machine_real_user(uid_t user)
{
    return user == MACHINE_USER ? getuid() : user;
}

gid_t machine_real_group(gid_t group)
{
    return group == MACHINE_USER ? getgid() : group;
}

bool machine_set_ids(long number, const uint64_t arguments[3], long *result)
{
    bool is_user = number == SYS_setuid || number == SYS_setreuid || number == SYS_setresuid;
    if (!is_user && number != SYS_setgid && number != SYS_setregid && number != SYS_setresgid)
        return false;
    uint64_t ids[3];
    for (unsigned i = 0; i < 3; i++)
        ids[i] = is_user ? machine_real_user(arguments[i]) : machine_real_group(arguments[i]);
    *result = syscall(number, ids[0], ids[1], ids[2]);
    return true;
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
    default:
        break;
    }
}
