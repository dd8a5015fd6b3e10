/* What the MMU sees of a process's page tables. The address space writes it, and its cores read. */
#ifndef TAKT_SIM_MODEL_PAGE_MAP_H
#define TAKT_SIM_MODEL_PAGE_MAP_H

#include "base/hot.h"

#include <stdbool.h>

enum {
    HUGE_ORDER = 9 /* log2 of the small pages in a huge one */
};

struct page_map {
    uint64_t *huge; /* a bit for each huge page's place; NULL until one is set */
    bool (*is_present)(void *table, uint64_t page);
    void *table; /* NULL once the process is gone */
};

/* It is counted, as a core may outlive its process's address space. NULL passes through. */
struct page_map *page_map_new(bool (*is_present)(void *table, uint64_t page), void *table);
struct page_map *page_map_acquire(struct page_map *map);
void page_map_release(struct page_map *map);

/* For the huge page that would hold `page`. */
void page_map_set_huge(struct page_map *map, uint64_t page, bool is_huge);

bool page_map_has_huge(const struct page_map *map, uint64_t page);

/* Without a map, every page is small and present. */
ALWAYS_INLINE bool page_map_is_huge(const struct page_map *map, uint64_t page)
{
    return map && unlikely(map->huge) && page_map_has_huge(map, page);
}

static inline bool page_map_is_present(const struct page_map *map, uint64_t page)
{
    return !map || !map->table || map->is_present(map->table, page);
}

#endif
