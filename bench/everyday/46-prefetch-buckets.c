/* A hash join prefetches the bucket of a later key. */
#include "tables.h"

static void join(bool prefetches)
{
    enum {
        BUCKETS = 8 * MIB,
        AHEAD = 8
    };
    const uint64_t *buckets = filled_table(BUCKETS * sizeof *buckets, true);
    uint64_t digest = 0;
    for (uint64_t key = 0; key < 400000; key++) {
        if (prefetches)
            __builtin_prefetch(&buckets[mix(key + AHEAD) % BUCKETS]);
        digest += buckets[mix(key) % BUCKETS];
        for (int round = 0; round < 20; round++)
            digest = mix(digest);
    }
    KEEP(digest);
}

static void before(void)
{
    join(false);
}

static void after(void)
{
    join(true);
}
