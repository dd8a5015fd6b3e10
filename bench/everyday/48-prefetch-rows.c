/* Rows are read through an index, and a later one is prefetched. */
#include "tables.h"

static void score(bool prefetches)
{
    enum {
        ROWS = MIB,
        COLUMNS = 16,
        PICKS = 400000,
        AHEAD = 6
    };
    const uint32_t (*rows)[COLUMNS] = filled_table(ROWS * sizeof *rows, true);
    static uint32_t picks[PICKS + AHEAD];
    for (int i = 0; i < PICKS + AHEAD; i++)
        picks[i] = next_random() % ROWS;
    uint64_t digest = 0;
    for (int i = 0; i < PICKS; i++) {
        if (prefetches)
            __builtin_prefetch(rows[picks[i + AHEAD]]);
        for (int column = 0; column < COLUMNS; column++)
            digest = mix(digest + rows[picks[i]][column]);
    }
    KEEP(digest);
}

static void before(void)
{
    score(false);
}

static void after(void)
{
    score(true);
}
