/* A list with one node in each 4 KiB of an arena moves to huge pages. */
#include "tables.h"

static void traverse(bool is_huge)
{
    enum {
        NODES = 8192,
        SLAB = 4 * KIB
    };
    char *arena = reserve_table(NODES * SLAB, is_huge);
    static void **nodes[NODES];
    for (int i = 0; i < NODES; i++) {
        int other = next_random() % (i + 1);
        nodes[i] = nodes[other];
        nodes[other] = (void **)(arena + i * SLAB + next_random() % 64 * 64);
    }
    for (int i = 0; i < NODES; i++)
        *nodes[i] = nodes[(i + 1) % NODES];
    void **node = nodes[0];
    for (int step = 0; step < 1500000; step++)
        node = *node;
    KEEP(node);
}

static void before(void)
{
    traverse(false);
}

static void after(void)
{
    traverse(true);
}
