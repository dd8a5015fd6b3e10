/* SPDX-License-Identifier: MIT */
/* A pairing heap, whose nodes lie in their owners. Equal keys leave in the order of their coming.
 */
#ifndef TAKT_TRACE_AGENT_HEAP_H
#define TAKT_TRACE_AGENT_HEAP_H

#include <stdint.h>

struct heap_node {
    int64_t key;
    uint64_t order;
    struct heap_node *child, *next, *previous; /* a first child's `previous` is its parent */
};

/* All zeros at first. */
struct heap {
    struct heap_node *min;
    uint64_t added;
};

void heap_add(struct heap *heap, struct heap_node *node, int64_t key);
void heap_remove(struct heap *heap, struct heap_node *node);

#endif
