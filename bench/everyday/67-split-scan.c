/* A scan that is bound by memory's bandwidth is split over two threads. */
#include "two_cores.h"

enum {
    BYTES = 96 * MIB,
    WORDS = BYTES / sizeof(uint64_t),
    WORDS_IN_LINE = 8
};

static uint64_t *table;

static void scan(size_t first, size_t end)
{
    for (int pass = 0; pass < 6; pass++) {
        uint64_t sum = 0;
        for (size_t i = first; i < end; i += WORDS_IN_LINE)
            sum += table[i];
        KEEP(sum);
    }
}

static void take_half(int thread)
{
    scan((size_t)thread * WORDS / 2, (size_t)(thread + 1) * WORDS / 2);
}

static void make_table(void)
{
    table = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(table != MAP_FAILED);
    madvise(table, BYTES, MADV_HUGEPAGE);
    for (size_t i = 0; i < WORDS; i += 4096 / sizeof *table)
        table[i] = i;
}

static void before(void)
{
    make_table();
    scan(0, WORDS);
}

static void after(void)
{
    make_table();
    on_both_threads(take_half);
}
