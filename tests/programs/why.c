/* Loops whose limits are known by construction. */
#include <stdint.h>
#include <stdlib.h>

#define ALONE __attribute__((noinline))

enum {
    ROUNDS = 20000,
    NODES = 1 << 15,
};

static struct node {
    struct node *next;
    char padding[56];
} nodes[NODES];

static uint8_t coins[ROUNDS];
static volatile uint64_t sink;

ALONE uint64_t chain(uint64_t x, int rounds)
{
    for (int i = 0; i < rounds; i++)
        x *= x; /* chain */
    return x;
}

ALONE void toss(int rounds)
{
    for (int i = 0; i < rounds; i++)
        if (coins[i]) /* toss */
            sink = 1;
}

ALONE struct node *chase(struct node *node, int rounds)
{
    for (int i = 0; i < rounds; i++)
        node = node->next; /* chase */
    return node;
}

int main(void)
{
    uint32_t place = 0;
    for (int i = 0; i < NODES; i++) {
        uint32_t next = (place * 1664525 + 1013904223) % NODES;
        nodes[place].next = &nodes[next];
        place = next;
    }
    uint64_t state = 1;
    for (int i = 0; i < ROUNDS; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        coins[i] = state >> 63;
    }
    sink = chain(3, ROUNDS);
    toss(ROUNDS);
    return chase(nodes, ROUNDS) ? EXIT_SUCCESS : EXIT_FAILURE;
}
