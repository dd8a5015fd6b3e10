/* A sorted array that is searched by halves moves to huge pages. */
#include "tables.h"

static void search(bool is_huge)
{
    enum {
        KEYS = 8 * MIB
    };
    uint32_t *keys = reserve_table(KEYS * sizeof *keys, is_huge);
    for (uint32_t i = 0; i < KEYS; i++)
        keys[i] = 3 * i;
    for (int i = 0; i < 60000; i++) {
        uint32_t wanted = next_random() % (3 * KEYS), at = 0;
        for (uint32_t step = KEYS / 2; step; step /= 2)
            at += keys[at + step] <= wanted ? step : 0;
        KEEP(at);
    }
}

static void before(void)
{
    search(false);
}

static void after(void)
{
    search(true);
}
