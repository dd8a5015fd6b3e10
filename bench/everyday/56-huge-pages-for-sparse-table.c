/* A table of which little is ever touched asks for huge pages. */
#include "tables.h"

static void mark(bool is_huge)
{
    enum {
        SIZE = 128 * MIB
    };
    char *table = reserve_table(SIZE, is_huge);
    for (int i = 0; i < 1000; i++)
        table[next_random() % SIZE] = 1;
    KEEP(table);
}

static void before(void)
{
    mark(false);
}

static void after(void)
{
    mark(true);
}
