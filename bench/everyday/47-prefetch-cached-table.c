/* Look-ups prefetch from a table that never leaves the L1. */
#include "tables.h"

SPECIALISED void translate(bool prefetches)
{
    enum {
        ENTRIES = 2048,
        AHEAD = 8
    };
    static uint32_t table[ENTRIES];
    static uint16_t codes[4096 + AHEAD];
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        codes[i] = next_random() % ENTRIES;
    memset(table, 1, sizeof table);
    uint32_t sum = 0;
    for (int pass = 0; pass < 2000; pass++) {
        KEEP(table);
#pragma GCC unroll 8
        for (int i = 0; i < 4096; i++) {
            if (prefetches)
                __builtin_prefetch(&table[codes[i + AHEAD]]);
            sum += table[codes[i]];
        }
    }
    KEEP(sum);
}

static void before(void)
{
    translate(false);
}

static void after(void)
{
    translate(true);
}
