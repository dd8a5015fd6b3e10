/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/plugin/hermetic_addresses.h"

#include "trace/plugin/hermetic_imports.h"
#include "trace/plugin/stack.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define STACK_TOP 0x80000000000UL
#define FIRST_CHOICE 0x100000000000UL
#define HOST_TERRITORY 0x550000000000UL /* from here up, Linux puts QEMU and its libraries */
#define ROOM_FOR_HEAP (4UL << 30)

static _Atomic uintptr_t next_choice = FIRST_CHOICE;

static void *fixed_mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset)
{
    bool is_placed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
    /* Only the bottom moves with the size. What QEMU maps next follows the top. */
    if (!is_placed && stack_is_mapping(size, flags))
        hint = (void *)(STACK_TOP - size); /* NOLINT(performance-no-int-to-ptr) */
    if (is_placed || (hint && (uintptr_t)hint < HOST_TERRITORY)) {
        void *mapping = stack_watch_mmap(hint, size, protection, flags, file, offset);
        if (is_placed || mapping == hint || mapping == MAP_FAILED)
            return mapping;
        munmap(mapping, size);
    }
    /* QEMU gives such a hint for a position-independent program, which brk then extends. */
    uintptr_t gap = (uintptr_t)hint >= HOST_TERRITORY ? ROOM_FOR_HEAP : 0;
    uintptr_t page = (uintptr_t)getpagesize(), step = (size + page - 1) / page * page + gap;
    uintptr_t choice = atomic_fetch_add(&next_choice, step);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is the point. */
    void *mapping = stack_watch_mmap((void *)choice, size, protection, flags, file, offset);
    uintptr_t taken = choice + step;
    if (mapping == MAP_FAILED)
        atomic_compare_exchange_strong(&next_choice, &taken, choice);
    return mapping;
}

bool addresses_prepare(void)
{
    static const struct import imports[] = {
        IMPORT("mmap", fixed_mmap), IMPORT("mmap64", fixed_mmap), {0}};
    return imports_replace(imports);
}
