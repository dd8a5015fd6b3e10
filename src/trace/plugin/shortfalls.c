/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/shortfalls.h"

#include "trace/agent/host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MIPS_ENOSYS = 89,
    TIB_BITS = 40,
};

static int no_such_call = ENOSYS;

void shortfalls_prepare(const char *target)
{
    if (strncmp(target, "mips", 4) == 0)
        no_such_call = MIPS_ENOSYS;
}

/* This catches what the host cannot see in the file: a runtime that is stripped, or preloaded. */
void shortfalls_enter_syscall(int64_t number, const uint64_t *arguments)
{
    if (!host.control || number != host.settings.mmap || host.settings.word_bytes != 8)
        return;
    /* A length beyond any address space just fails. */
    uint64_t tib = arguments[1] >> TIB_BITS;
    if (!tib || arguments[1] >> TRACE_ADDRESS_BITS || !(arguments[3] & MAP_FIXED))
        return;
    atomic_store(&host.control->shortfalls.shadow_tib, (uint32_t)tib);
    doorbell_ring(host.doorbell);
    _Exit(EXIT_FAILURE);
}

void shortfalls_leave_syscall(int64_t number, int64_t result)
{
    if (result == -no_such_call && host.control)
        shortfalls_add_call(&host.control->shortfalls, (uint32_t)number + 1);
}
