/* A filter on keys prefetches each key's row, though it needs few of them. */
#include "tables.h"

static void filter(bool prefetches)
{
    enum {
        ROWS = MIB
    };
    const uint64_t (*rows)[8] = filled_table(ROWS * sizeof *rows, true);
    uint64_t sum = 0;
    for (uint64_t key = 0; key < 4000000; key++) {
        const uint64_t *row = rows[mix(key) % ROWS];
        KEEP(row);
        if (prefetches)
            __builtin_prefetch(row);
        if (key % 256 == 0)
            sum += *row;
    }
    KEEP(sum);
}

static void before(void)
{
    filter(false);
}

static void after(void)
{
    filter(true);
}
