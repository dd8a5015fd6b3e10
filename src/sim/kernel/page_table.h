/* What each page of a process is mapped to. Time and memory follow the pages that are present. */
#ifndef TAKT_SIM_KERNEL_PAGE_TABLE_H
#define TAKT_SIM_KERNEL_PAGE_TABLE_H

#include "sim/kernel/mappings.h"
#include "sim/kernel/page_work.h"

enum {
    LEAF_PAGES = 512 /* also a huge page */
};

/* From PAGE_OWN on, a write does not fault. */
enum page_state {
    PAGE_ABSENT,
    PAGE_ZERO,
    PAGE_FILE,
    PAGE_BORROWED, /* from the parent */
    PAGE_LENT,     /* to a child */
    PAGE_OWN,
    PAGE_SHARED,
};

struct page_leaf {
    uint64_t first;
    bool is_huge;
    uint8_t states[LEAF_PAGES];
};

GTree *page_table_new(void);

/* Makes the leaf if there is none, and counts that in `work`. */
struct page_leaf *page_table_leaf(GTree *table, uint64_t page, struct page_work *work);

bool page_table_has(void *table, uint64_t page);

bool page_leaf_is_empty(const struct page_leaf *leaf);

/* Counts what it takes to drop the pages. */
void page_table_weigh(GTree *table, struct page_range pages, struct page_work *work);

/* Drops them, and each leaf that is then left empty with none of the mappings in its reach. */
void page_table_drop(GTree *table, GTree *mappings, struct page_range pages,
                     struct page_work *work);

/* Copies the pages' states to a range of the same length, which starts at `to`. */
void page_table_copy_range(GTree *table, struct page_range pages, uint64_t to,
                           struct page_work *work);

/* Gives a child the pages in the range. Unless it `shares` them, both sides will fault at a write.
 */
void page_table_fork(GTree *parent, GTree *child, struct page_range pages, bool shares,
                     struct page_work *work);

#endif
