#ifndef TAKT_BASE_HUGE_PAGES_H
#define TAKT_BASE_HUGE_PAGES_H

#include <stdint.h>
#include <sys/mman.h>

/* For a large table that is visited all over, and would miss in the TLB. Call it before the memory
 * is first used. Returns `memory`. */
static inline void *prefer_huge_pages(void *memory, size_t size)
{
    const size_t huge_page = 2 << 20;
    size_t skipped = -(uintptr_t)memory % huge_page;
    if (size >= skipped + huge_page)
        madvise((char *)memory + skipped, (size - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
    return memory;
}

#endif
