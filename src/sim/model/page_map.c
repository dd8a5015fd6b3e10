#include "sim/model/page_map.h"

#include "sim/model/outer_caches.h"
#include "trace/format/trace.h"

#include <glib.h>

static const uint64_t PLACES = (TRACE_PAYLOAD_MASK >> (PAGE_BITS + HUGE_ORDER)) + 1;

struct page_map *page_map_new(bool (*is_present)(void *table, uint64_t page), void *table)
{
    struct page_map *map = g_rc_box_new(struct page_map);
    *map = (struct page_map){.is_present = is_present, .table = table};
    return map;
}

struct page_map *page_map_acquire(struct page_map *map)
{
    return map ? g_rc_box_acquire(map) : NULL;
}

static void clear(void *map)
{
    g_free(((struct page_map *)map)->huge);
}

void page_map_release(struct page_map *map)
{
    if (map)
        g_rc_box_release_full(map, clear);
}

void page_map_set_huge(struct page_map *map, uint64_t page, bool is_huge)
{
    uint64_t place = page >> HUGE_ORDER;
    if (place >= PLACES || page_map_is_huge(map, page) == is_huge)
        return;
    /* Zeroed lazily, so only the words in use take memory. */
    if (!map->huge)
        map->huge = g_new0(uint64_t, PLACES / 64);
    map->huge[place / 64] ^= UINT64_C(1) << place % 64;
}

bool page_map_has_huge(const struct page_map *map, uint64_t page)
{
    uint64_t place = page >> HUGE_ORDER;
    return place < PLACES && map->huge[place / 64] >> place % 64 & 1;
}
