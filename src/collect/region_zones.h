/* Follows threads in and out of regions. A zone is a set of regions that a thread was in at once.
 * A block has counters of its own in each zone, so a region's costs are the sum of its zones'. */
#ifndef TAKT_COLLECT_REGION_ZONES_H
#define TAKT_COLLECT_REGION_ZONES_H

#include "collect/region_map.h"

enum {
    MOST_ZONES = 1 << 14,
    MOST_OPEN_MARKS = 1 << 22, /* in one thread */
};

struct zone {
    unsigned number; /* 0 for the one outside all regions */
    bool is_selected;
    GBytes *regions;        /* their numbers, ascending */
    GHashTable *neighbours; /* a region's number, to the zone that differs in it alone */
};

struct zones {
    struct region_map *map;
    GPtrArray *all;
    GHashTable *by_regions;
    uint64_t stray_ends; /* of marks, with no region to close */
    bool is_overrun;     /* a limit was passed, so the regions' costs are wrong */
};

void zones_init(struct zones *zones, struct region_map *map);
void zones_clear(struct zones *zones);

/* A stack's open regions. */
struct whereabouts {
    struct zone *zone;
    GArray *nesting;          /* by region: how many times over it is open */
    GArray *marks;            /* their regions, the latest last */
    GArray *framed, *roaming; /* the starts that have not stopped */
    size_t deepest;           /* the depth of the stack at the latest framed one; else 0 */
};

/* `parent` is NULL but for a forked child. */
void whereabouts_init(struct whereabouts *where, const struct zones *zones,
                      const struct whereabouts *parent);
void whereabouts_clear(struct whereabouts *where);

/* The thread passes a bound, with `depth` frames on its stack. */
void zones_cross(struct zones *zones, struct whereabouts *where, const struct bound *bound,
                 size_t depth);

/* Ends the framed regions of all frames but the first `kept`. */
void zones_unwind(struct zones *zones, struct whereabouts *where, size_t kept);

/* Moves to a new `other` what lies beyond the first `depth` frames and the first `marks` marks. */
void zones_split(struct zones *zones, struct whereabouts *where, size_t depth, unsigned marks,
                 struct whereabouts *other);

/* Counts the marked regions that a thread leaves open as it ends. */
void zones_end_thread(struct zones *zones, const struct whereabouts *where);

#endif
