/* Packing a structure puts its atomic counter across two lines. */
#include "tables.h"

static void count(bool is_packed)
{
    static _Alignas(64) char record[128];
    uint64_t *hits = (uint64_t *)(record + (is_packed ? 60 : 64)), digest = 0;
    KEEP(hits);
    /* There are few, as each split lock holds up the whole machine. */
    for (int request = 0; request < 1000; request++) {
        for (int round = 0; round < 400; round++)
            digest = mix(digest + round);
        KEEP(digest);
        __atomic_fetch_add(hits, 1, __ATOMIC_RELAXED);
    }
}

static void before(void)
{
    count(false);
}

static void after(void)
{
    count(true);
}
