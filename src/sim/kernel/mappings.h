/* A process's mappings, which Linux calls VMAs. Like ones that adjoin are merged. */
#ifndef TAKT_SIM_KERNEL_MAPPINGS_H
#define TAKT_SIM_KERNEL_MAPPINGS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Page numbers, from `first` up to `end`. */
struct page_range {
    uint64_t first, end;
};

enum mapping_flag {
    MAPPING_FILE = 1 << 0,
    MAPPING_SHARED = 1 << 1,
    MAPPING_WRITABLE = 1 << 2,
    MAPPING_HUGE = 1 << 3,
    MAPPING_NOT_HUGE = 1 << 4,
    MAPPING_HAS_COPIES = 1 << 5, /* it is of a file, and has been written privately */
    MAPPING_HUGETLB = 1 << 6,    /* its pages are huge, whatever the policy */
};

struct mapping {
    struct page_range pages;
    unsigned flags;
};

GTree *mappings_new(void);
GTree *mappings_copy(GTree *mappings);

/* The first that ends above the page, or NULL. It may start above it, too. */
struct mapping *mappings_from(GTree *mappings, uint64_t page);

/* The range must be free. */
void mappings_add(GTree *mappings, struct mapping mapping);

/* Returns how many it removed, or cut a part from. */
uint64_t mappings_remove(GTree *mappings, struct page_range pages);

/* Gives the flags in `mask` the values in `flags`, for all that is mapped in the range. */
void mappings_change(GTree *mappings, struct page_range pages, unsigned mask, unsigned flags);

static inline struct page_range page_range_overlap(struct page_range a, struct page_range b)
{
    uint64_t first = MAX(a.first, b.first);
    return (struct page_range){first, MAX(first, MIN(a.end, b.end))};
}

#endif
