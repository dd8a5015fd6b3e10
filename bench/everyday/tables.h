/* Memory for the changes that concern caches and TLBs. */
#ifndef TAKT_BENCH_EVERYDAY_TABLES_H
#define TAKT_BENCH_EVERYDAY_TABLES_H

#include "change.h"

/* Each side gets a copy, so that a tight loop does not ask which it is. */
#define SPECIALISED __attribute__((always_inline)) static inline

/* Untouched, and on such pages whatever the system's default. */
static inline void *reserve_table(size_t size, bool is_huge)
{
    void *table = aligned_alloc(2 * MIB, size);
    CHECK(table && madvise(table, size, is_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) == 0);
    return table;
}

static inline void *filled_table(size_t size, bool is_huge)
{
    void *table = memset(reserve_table(size, is_huge), 1, size);
    KEEP(table);
    return table;
}

static inline uint64_t mix(uint64_t key)
{
    key = (key ^ key >> 31) * 0x9e3779b97f4a7c15U;
    return key ^ key >> 29;
}

#endif
