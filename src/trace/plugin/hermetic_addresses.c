/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/hermetic_addresses.h"

#include "trace/agent/addresses.h"
#include "trace/plugin/hermetic_imports.h"
#include "trace/plugin/stack.h"

#include <stdint.h>
#include <sys/mman.h>

static void *fixed_mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset)
{
    bool is_placed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    if (!is_placed && stack_is_mapping(size, flags))
        hint = (void *)(ADDRESSES_STACK_TOP - size); /* NOLINT(performance-no-int-to-ptr) */
    if (is_placed || addresses_allow_hint((uintptr_t)hint)) {
        void *mapping = stack_watch_mmap(hint, size, protection, flags, file, offset);
        if (is_placed || mapping == hint || mapping == MAP_FAILED)
            return mapping;
        munmap(mapping, size);
    }
    struct address_range choice = addresses_take((uintptr_t)hint, size);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the point. */
    void *mapping = stack_watch_mmap((void *)choice.start, size, protection, flags, file, offset);
    if (mapping == MAP_FAILED)
        addresses_give_back(choice);
    return mapping;
}

bool addresses_prepare(void)
{
    static const struct import imports[] = {
        IMPORT("mmap", fixed_mmap), IMPORT("mmap64", fixed_mmap), {0}};
    return imports_replace(imports);
}
