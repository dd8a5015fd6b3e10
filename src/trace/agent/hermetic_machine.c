/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic_machine.h"

#include "trace/agent/hermetic_status.h"

#include <string.h>
#include <sys/utsname.h>

#define MEMORY_BYTES (16UL << 30)

int machine_sysinfo(struct sysinfo *info)
{
    *info = (struct sysinfo){
        .totalram = MEMORY_BYTES, .freeram = MEMORY_BYTES, .procs = 1, .mem_unit = 1};
    return 0;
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
