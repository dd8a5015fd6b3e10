/* A treap by address. Each node knows its subtree's extent, and the widest gap inside that. */
#include "trace/runtime/regions.h"

#include "trace/runtime/refusal.h"

#include <stdlib.h>

struct node {
    struct region region;
    struct node *lower, *higher;
    uint64_t start, end, widest_gap;
    uint32_t priority;
};

static struct node *root;

static uint64_t max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static struct node *summarize(struct node *node)
{
    const struct node *lower = node->lower, *higher = node->higher;
    node->start = lower ? lower->start : node->region.start;
    node->end = higher ? higher->end : node->region.end;
    node->widest_gap = max(lower ? max(lower->widest_gap, node->region.start - lower->end) : 0,
                           higher ? max(higher->widest_gap, higher->start - node->region.end) : 0);
    return node;
}

static struct node *node_new(struct region region)
{
    static unsigned seed;
    struct node *node = malloc(sizeof *node);
    if (!node)
        refuse("leaves takt no memory for the table of its mappings");
    *node = (struct node){.region = region, .priority = (uint32_t)rand_r(&seed)};
    return summarize(node);
}

/* NOLINTBEGIN(misc-no-recursion): the depth is logarithmic. */
static void node_free(struct node *node)
{
    if (!node)
        return;
    node_free(node->lower);
    node_free(node->higher);
    free(node);
}

static struct node *join(struct node *lower, struct node *higher)
{
    if (!lower || !higher)
        return lower ? lower : higher;
    if (lower->priority > higher->priority) {
        lower->higher = join(lower->higher, higher);
        return summarize(lower);
    }
    higher->lower = join(lower, higher->lower);
    return summarize(higher);
}

/* A region across the address is cut short, and its rest is left in `rest`. */
static void split(struct node *node, uint64_t address, struct node **lower, struct node **higher,
                  struct region *rest)
{
    if (!node) {
        *lower = *higher = NULL;
        return;
    }
    if (node->region.start >= address) {
        split(node->lower, address, lower, &node->lower, rest);
        *higher = summarize(node);
        return;
    }
    if (node->region.end > address) {
        *rest = node->region;
        rest->start = node->region.end = address;
    }
    split(node->higher, address, &node->higher, higher, rest);
    *lower = summarize(node);
}

/* No region but those of `node` lies within the bounds. */
static uint64_t highest_gap(const struct node *node, uint64_t low, uint64_t high, uint64_t bytes)
{
    if (high < low || high - low < bytes)
        return 0;
    if (!node || node->end + bytes <= high)
        return high;
    if (node->widest_gap < bytes)
        return highest_gap(NULL, low, min(high, node->start), bytes);
    uint64_t end = highest_gap(node->higher, max(low, node->region.end), high, bytes);
    return end ? end : highest_gap(node->lower, low, min(high, node->region.start), bytes);
}
/* NOLINTEND(misc-no-recursion) */

static void cut(struct node *node, uint64_t address, struct node **lower, struct node **higher)
{
    struct region rest = {0};
    split(node, address, lower, higher, &rest);
    if (rest.end)
        *higher = join(node_new(rest), *higher);
}

static void replace(uint64_t start, uint64_t end, struct node *node)
{
    struct node *lower, *inside, *higher;
    cut(root, start, &lower, &higher);
    cut(higher, end, &inside, &higher);
    node_free(inside);
    root = join(join(lower, node), higher);
}

static bool is_alike(const struct region *a, const struct region *b)
{
    return a && a->protection == b->protection && a->is_shared == b->is_shared &&
           a->may_hold_code == b->may_hold_code && a->is_unforked == b->is_unforked &&
           a->attachment == b->attachment;
}

void regions_put(struct region region)
{
    const struct region *below = regions_at(region.start - 1), *above = regions_at(region.end);
    if (is_alike(below, &region))
        region.start = below->start;
    if (is_alike(above, &region))
        region.end = above->end;
    replace(region.start, region.end, node_new(region));
}

void regions_remove(uint64_t start, uint64_t end)
{
    replace(start, end, NULL);
}

static const struct region *first_ending_after(uint64_t address)
{
    const struct region *found = NULL;
    for (const struct node *node = root; node;) {
        bool ends_after = node->region.end > address;
        if (ends_after)
            found = &node->region;
        node = ends_after ? node->lower : node->higher;
    }
    return found;
}

const struct region *regions_at(uint64_t address)
{
    const struct region *region = first_ending_after(address);
    return region && region->start <= address ? region : NULL;
}

bool regions_first(uint64_t start, uint64_t end, struct region *part)
{
    const struct region *region = start < end ? first_ending_after(start) : NULL;
    if (!region || region->start >= end)
        return false;
    *part = *region;
    part->start = max(part->start, start);
    part->end = min(part->end, end);
    return true;
}

uint64_t regions_highest_gap(uint64_t low, uint64_t high, uint64_t bytes)
{
    return highest_gap(root, low, high, bytes);
}
