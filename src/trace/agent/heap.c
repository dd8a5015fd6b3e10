/* SPDX-License-Identifier: MIT */
#include "trace/agent/heap.h"

#include <stddef.h>

/* Of two roots, either of which may be NULL. */
static struct heap_node *meld(struct heap_node *a, struct heap_node *b)
{
    if (!a || !b)
        return a ? a : b;
    int is_a_first = a->key != b->key ? a->key < b->key : a->order < b->order;
    struct heap_node *root = is_a_first ? a : b, *child = is_a_first ? b : a;
    child->previous = root;
    child->next = root->child;
    if (child->next)
        child->next->previous = child;
    root->child = child;
    return root;
}

static struct heap_node *meld_siblings(struct heap_node *first)
{
    struct heap_node *pairs = NULL, *root = NULL;
    while (first) {
        struct heap_node *second = first->next, *rest = second ? second->next : NULL;
        struct heap_node *pair = meld(first, second);
        pair->next = pairs;
        pairs = pair;
        first = rest;
    }
    while (pairs) {
        struct heap_node *rest = pairs->next;
        root = meld(root, pairs);
        pairs = rest;
    }
    return root;
}

void heap_add(struct heap *heap, struct heap_node *node, int64_t key)
{
    *node = (struct heap_node){.key = key, .order = heap->added++};
    heap->min = meld(heap->min, node);
}

void heap_remove(struct heap *heap, struct heap_node *node)
{
    struct heap_node *children = meld_siblings(node->child);
    if (node == heap->min) {
        heap->min = children;
        return;
    }
    *(node->previous->child == node ? &node->previous->child : &node->previous->next) = node->next;
    if (node->next)
        node->next->previous = node->previous;
    heap->min = meld(heap->min, children);
}
