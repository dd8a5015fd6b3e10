#include "trace/translator/storage.h"

#include "trace/agent/host.h"

#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    PAGE_BYTES = 4096,
    SMALL_PROGRAM_BYTES = 2 << 20,
};

alignas(PAGE_BYTES) uint8_t storage_code[STORAGE_CODE_BYTES], storage_stubs[STORAGE_STUB_BYTES];

bool storage_prepare(void)
{
    const int all = PROT_READ | PROT_WRITE | PROT_EXEC;
    /* A large program's copies would otherwise miss the TLB at most branches. */
    madvise(storage_code + SMALL_PROGRAM_BYTES, sizeof storage_code - SMALL_PROGRAM_BYTES,
            MADV_HUGEPAGE);
    /* NOLINTBEGIN(clang-analyzer-security.MmapWriteExec): each new link rewrites running code. */
    return mprotect(storage_code, sizeof storage_code, all) == 0 &&
           mprotect(storage_stubs, sizeof storage_stubs, all) == 0;
    /* NOLINTEND(clang-analyzer-security.MmapWriteExec) */
}

static void *need(void *memory)
{
    if (memory)
        return memory;
    atomic_store(&host.doorbell->ran_out_of_memory, 1);
    _Exit(EXIT_FAILURE);
}

void *storage_grow(void *items, size_t *room, size_t needed, size_t item_bytes)
{
    if (needed <= *room)
        return items;
    *room = needed + needed / 2;
    return need(reallocarray(items, *room, item_bytes));
}

void *storage_zeroed(size_t count, size_t item_bytes)
{
    return need(calloc(count, item_bytes));
}
