/* The level 2 and level 3 caches, which hold both code and data. Set-associative, LRU, tags only.
 */
#ifndef TAKT_SIM_MODEL_OUTER_CACHES_H
#define TAKT_SIM_MODEL_OUTER_CACHES_H

#include "machine/cpu/parameters.h"
#include "sim/model/events.h"
#include "sim/model/page_map.h"

enum {
    PAGE_BITS = 12
};

struct outer_cache {
    uint32_t *tags; /* each set's most recent first */
    unsigned sets, ways;
    unsigned stride; /* the ways, padded to whole vectors */
    void *memory;
};

struct outer_caches {
    struct outer_cache l2, l3;
    uint64_t *seen_pages; /* a bit for each, by hash */
    unsigned *users;      /* of that and of the L3 */
    double cold_share; /* of the pages not yet seen: those in memory. The kernel's own never are */
    unsigned page_line_bits; /* log2 of the lines in a page */
    struct page_map *pages;  /* or NULL */
    bool splinters;          /* a huge page's parts lie anywhere */
};

unsigned line_bits_of(const struct cpu_parameters *cpu);

void outer_caches_init(struct outer_caches *caches, const struct cpu_parameters *cpu);
void outer_caches_free(struct outer_caches *caches);

/* Gives up its own last level, if it is not all zeros, for that of `other`. */
void outer_caches_share(struct outer_caches *caches, const struct outer_caches *other);

/* Fetches a line that missed in level 1. Returns the level that had it.
 *
 * A page that has not been seen, and is written first, was just cleared, and is in level 2. Any
 * other is in the last level, but for the cold share. */
enum level outer_caches_fetch(struct outer_caches *caches, uint64_t line, bool is_store);

/* The same for a prefetch that leaves the L2 as it is. */
enum level outer_caches_fetch_far(struct outer_caches *caches, uint64_t line);

/* The same for a line of page table entries, by any number of its own above the program's pages.
 * One that has not been seen was just written. */
enum level outer_caches_fetch_entries(struct outer_caches *caches, uint64_t number);

/* Takes the line out of both levels. */
void outer_caches_drop(struct outer_caches *caches, uint64_t line);

/* Says which pages are huge from now on. */
void outer_caches_map(struct outer_caches *caches, struct page_map *pages);

/* The kernel has just written all of the page. */
void outer_caches_fill_page(struct outer_caches *caches, uint64_t page);

#endif
