/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/stack.h"

#include "trace/agent/calls.h"
#include "trace/agent/host.h"
#include "trace/agent/stack_limit.h"
#include "trace/calls/guest_memory.h"
#include "trace/plugin/hermetic_imports.h"

#include <elf.h>
#include <sys/mman.h>

static const char *top;
static bool has_started;

bool stack_is_mapping(size_t size, int flags)
{
    return !has_started && flags & MAP_ANONYMOUS &&
           size == host.settings.stack_bytes + getpagesize();
}

void *stack_watch_mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset)
{
    char *mapping = mmap(hint, size, protection, flags, file, offset);
    if (mapping != MAP_FAILED && protection & PROT_WRITE && stack_is_mapping(size, flags))
        top = mapping + size;
    if (mapping != MAP_FAILED && flags & MAP_FIXED && !(flags & MAP_ANONYMOUS))
        calls_note_loaded(file, (uint64_t)offset, (uintptr_t)mapping);
    return mapping;
}

bool stack_prepare(void)
{
    static const struct import imports[] = {
        IMPORT("mmap", stack_watch_mmap),
        IMPORT("mmap64", stack_watch_mmap),
        IMPORT("getrlimit", stack_limit_getrlimit),
        IMPORT("getrlimit64", stack_limit_getrlimit),
        {0},
    };
    return imports_replace(imports);
}

uintptr_t stack_top(void)
{
    return (uintptr_t)top;
}

/* From the top, a new stack holds strings, the random bytes, and then the auxiliary vector. */
uint64_t stack_start(uintptr_t guest_base)
{
    has_started = true;
    if (!top)
        return 0;
    size_t word = host.settings.word_bytes;
    for (const char *at = top - word; at > top - host.settings.stack_bytes; at -= word) {
        if (guest_load(at - word, word) != AT_RANDOM)
            continue;
        const char *bytes = guest_pointer(guest_base, guest_load(at, word));
        if (bytes > at && bytes < top)
            return (uintptr_t)at - guest_base;
    }
    return 0;
}
