/* What the kernel touches of a core's caches and predictor, in one system call or page fault. */
#ifndef TAKT_SIM_MODEL_KERNEL_VISIT_H
#define TAKT_SIM_MODEL_KERNEL_VISIT_H

#include "sim/model/events.h"
#include "sim/model/page_map.h"

/* The kernel's addresses lie above the program's. */
#define KERNEL_CODE (UINT64_C(1) << 48)
#define KERNEL_DATA (2 * KERNEL_CODE)
#define STREAM_BUFFER (3 * KERNEL_CODE)
#define FILE_OBJECTS (4 * KERNEL_CODE)
#define PAGE_OBJECTS (5 * KERNEL_CODE)
#define PAGE_TABLES (UINT64_C(1) << 63)
#define PAGE_CACHE (6 * KERNEL_CODE)

static inline bool is_kernels_own(uint64_t address)
{
    return address >= KERNEL_CODE && address < FILE_OBJECTS;
}

struct byte_range {
    uint64_t start, bytes;
};

struct kernel_visit {
    /* Its own: those of every entry, and those of this path. The last data describe a file or a
     * page. */
    struct byte_range code[2], data[3];
    unsigned depth;                   /* of its calls */
    struct byte_range source, target; /* of a copy */
    bool is_target_new;               /* so it is not fetched first */
    struct byte_range cleared;        /* whole pages that it filled for the program */
    struct page_map *pages;           /* of the process that it returns to, if known */
    bool flushes_tlb;
    bool starts_cold; /* a program starts, whose files no earlier process has brought in */
};

/* Lines, by the level that had them. */
struct kernel_misses {
    uint64_t own[LEVEL_COUNT], copied[LEVEL_COUNT];
    uint64_t walks; /* of page tables, for its own data */
};

#endif
