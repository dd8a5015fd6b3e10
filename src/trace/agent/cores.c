/* SPDX-License-Identifier: MIT */
#include "trace/agent/cores.h"

#include "trace/agent/host.h"
#include "trace/agent/scheduler.h"
#include "trace/calls/guest_memory.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

_Static_assert(MAX_SHOWN_CORES <= CPU_SETSIZE, "a set must hold them");

static cpu_set_t allowed_to(const struct turn *turn)
{
    cpu_set_t allowed = {0};
    for (unsigned core = 0; core < host.settings.cores; core++)
        if (!turn || !CPU_ISSET(core, &turn->denied_cores))
            CPU_SET(core, &allowed);
    return allowed;
}

unsigned cores_current(void)
{
    cpu_set_t allowed = allowed_to(scheduler_own());
    unsigned core = 0, skipped = scheduler_own()->number % (unsigned)MAX(CPU_COUNT(&allowed), 1);
    while (core < host.settings.cores && (!CPU_ISSET(core, &allowed) || skipped--))
        core++;
    return core;
}

/* NULL for one of another process. */
static struct turn *thread_of(pid_t id)
{
    scheduler_lock();
    struct turn *turn = id ? scheduler_find(id) : scheduler_own();
    scheduler_unlock();
    return turn;
}

static bool exists(uint64_t id)
{
    return scheduler_plain_call(SYS_sched_getscheduler, CALL_ARGUMENTS(id)) >= 0;
}

/* In words of four bytes, each of which the kernel writes first, to find a bad pointer. */
static bool give(uint64_t to, const void *from, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint32_t))
        if (!to || scheduler_plain_call(SYS_getcpu, CALL_ARGUMENTS(to + at)) != 0)
            return false;
    memcpy(host_pointer(to), from, bytes);
    return true;
}

static int64_t get_affinity(const uint64_t a[6])
{
    size_t bytes = roundup(host.settings.cores, 64) / 8;
    if ((uint32_t)a[1] < bytes || a[1] % sizeof(uint64_t))
        return -EINVAL;
    if (!exists(a[0]))
        return -ESRCH;
    cpu_set_t allowed = allowed_to(thread_of((pid_t)a[0]));
    return give(a[2], &allowed, bytes) ? (int64_t)bytes : -EFAULT;
}

static int64_t set_affinity(const uint64_t a[6])
{
    cpu_set_t wanted = {0}, all = allowed_to(NULL);
    size_t bytes = MIN((uint32_t)a[1], roundup(host.settings.cores, 64) / 8);
    if (!guest_has(host_pointer(a[2]), bytes))
        return -EFAULT;
    if (!exists(a[0]))
        return -ESRCH;
    if (bytes)
        memcpy(&wanted, host_pointer(a[2]), bytes);
    CPU_AND(&wanted, &wanted, &all);
    if (!CPU_COUNT(&wanted))
        return -EINVAL;
    struct turn *turn = thread_of((pid_t)a[0]);
    if (turn)
        CPU_XOR(&turn->denied_cores, &wanted, &all);
    return 0;
}

static int64_t get_core(const uint64_t a[6])
{
    const uint32_t core = cores_current(), node = 0;
    return (!a[0] || give(a[0], &core, sizeof core)) && (!a[1] || give(a[1], &node, sizeof node))
               ? 0
               : -EFAULT;
}

bool cores_call(int64_t number, const uint64_t arguments[6], int64_t *result)
{
    if (!host.settings.cores)
        return false;
    if (number == SYS_sched_getaffinity)
        *result = get_affinity(arguments);
    else if (number == SYS_sched_setaffinity)
        *result = set_affinity(arguments);
    else if (number == SYS_getcpu)
        *result = get_core(arguments);
    else
        return false;
    return true;
}
