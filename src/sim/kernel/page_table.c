#include "sim/kernel/page_table.h"

#include <string.h>

static int compare_leaves(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

GTree *page_table_new(void)
{
    return g_tree_new_full(compare_leaves, NULL, NULL, g_free);
}

struct page_leaf *page_table_leaf(GTree *table, uint64_t page, struct page_work *work)
{
    uint64_t first = page - page % LEAF_PAGES;
    struct page_leaf *leaf = g_tree_lookup(table, &first);
    if (!leaf) {
        leaf = g_new0(struct page_leaf, 1);
        leaf->first = first;
        g_tree_insert(table, &leaf->first, leaf);
        work->cleared++;
    }
    return leaf;
}

bool page_table_has(void *table, uint64_t page)
{
    uint64_t first = page - page % LEAF_PAGES;
    const struct page_leaf *leaf = g_tree_lookup(table, &first);
    return leaf && leaf->states[page % LEAF_PAGES] != PAGE_ABSENT;
}

bool page_leaf_is_empty(const struct page_leaf *leaf)
{
    static const uint8_t absent[LEAF_PAGES];
    return memcmp(leaf->states, absent, sizeof absent) == 0;
}

static struct page_range reach_of(const struct page_leaf *leaf)
{
    return (struct page_range){leaf->first, leaf->first + LEAF_PAGES};
}

/* Finds the first leaf in `left`, and moves its share of that range to `part`. */
static struct page_leaf *take_leaf(GTree *table, struct page_range *left, struct page_range *part)
{
    uint64_t first = left->first - left->first % LEAF_PAGES;
    GTreeNode *node = left->first < left->end ? g_tree_lower_bound(table, &first) : NULL;
    struct page_leaf *leaf = node ? g_tree_node_value(node) : NULL;
    if (!leaf || leaf->first >= left->end)
        return NULL;
    *part = page_range_overlap(*left, reach_of(leaf));
    left->first = part->end;
    return leaf;
}

static void weigh(const struct page_leaf *leaf, struct page_range part, struct page_work *work)
{
    if (leaf->is_huge && part.end - part.first == LEAF_PAGES) {
        work->huge_freed++;
        return;
    }
    for (uint64_t page = part.first; page < part.end; page++) {
        enum page_state state = leaf->states[page % LEAF_PAGES];
        work->freed += state == PAGE_OWN || state == PAGE_LENT;
        work->file_unmapped += state == PAGE_FILE || state == PAGE_SHARED;
        work->entries += state == PAGE_ZERO || state == PAGE_BORROWED;
    }
}

void page_table_weigh(GTree *table, struct page_range pages, struct page_work *work)
{
    struct page_range part;
    for (const struct page_leaf *leaf; (leaf = take_leaf(table, &pages, &part));)
        weigh(leaf, part, work);
}

void page_table_drop(GTree *table, GTree *mappings, struct page_range pages, struct page_work *work)
{
    struct page_range part;
    for (struct page_leaf *leaf; (leaf = take_leaf(table, &pages, &part));) {
        weigh(leaf, part, work);
        memset(&leaf->states[part.first % LEAF_PAGES], PAGE_ABSENT, part.end - part.first);
        leaf->is_huge = false;
        const struct mapping *near = mappings_from(mappings, leaf->first);
        if ((!near || near->pages.first >= reach_of(leaf).end) && page_leaf_is_empty(leaf)) {
            g_tree_remove(table, &leaf->first);
            work->freed++;
        }
    }
}

void page_table_copy_range(GTree *table, struct page_range pages, uint64_t to,
                           struct page_work *work)
{
    uint64_t shift = to - pages.first;
    struct page_range part;
    for (const struct page_leaf *leaf; (leaf = take_leaf(table, &pages, &part));) {
        struct page_leaf *target = NULL;
        for (uint64_t page = part.first; page < part.end; page++) {
            if (!leaf->states[page % LEAF_PAGES])
                continue;
            if (!target || page + shift >= reach_of(target).end)
                target = page_table_leaf(table, page + shift, work);
            target->states[(page + shift) % LEAF_PAGES] = leaf->states[page % LEAF_PAGES];
            work->entries++;
        }
    }
}

void page_table_fork(GTree *parent, GTree *child, struct page_range pages, bool shares,
                     struct page_work *work)
{
    struct page_range part;
    for (struct page_leaf *leaf; (leaf = take_leaf(parent, &pages, &part));) {
        struct page_leaf *copy = page_table_leaf(child, leaf->first, work);
        for (uint64_t page = part.first; page < part.end; page++) {
            uint8_t *state = &leaf->states[page % LEAF_PAGES];
            bool is_lent = !shares && (*state == PAGE_OWN || *state == PAGE_LENT);
            copy->states[page % LEAF_PAGES] = is_lent ? PAGE_BORROWED : *state;
            work->entries += leaf->is_huge ? page == part.first : *state != PAGE_ABSENT;
            if (is_lent)
                *state = PAGE_LENT;
        }
    }
}
