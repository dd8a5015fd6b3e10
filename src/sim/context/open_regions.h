/* Follows threads in and out of regions. A region set is a set of regions that a thread was in at
 * once. A block has counters of its own in each region set, so a region's costs are the sum of its
 * region sets'. */
#ifndef TAKT_SIM_CONTEXT_OPEN_REGIONS_H
#define TAKT_SIM_CONTEXT_OPEN_REGIONS_H

#include "sim/code/region_map.h"

enum {
    MAX_REGION_SETS = 1 << 14,
    MAX_OPEN_MARKS = 1 << 22, /* in one thread */
};

struct region_set {
    unsigned number; /* 0 for the one outside all regions */
    bool is_selected;
    GBytes *regions;        /* their numbers, ascending */
    GHashTable *neighbours; /* a region's number, to the region set that differs in it alone */
};

struct region_sets {
    struct region_map *map;
    GPtrArray *all;
    GHashTable *by_regions;
    uint64_t stray_ends; /* of marks, with no region to close */
    bool is_overrun;     /* a limit was passed, so the regions' costs are wrong */
};

void region_sets_init(struct region_sets *region_sets, struct region_map *map);
void region_sets_clear(struct region_sets *region_sets);

/* Both take NULL for the empty set. */
const unsigned *region_set_members(const struct region_set *region_set, size_t *count);
bool region_set_has(const struct region_set *region_set, unsigned region);

/* A stack's open regions. */
struct open_regions {
    struct region_set *region_set;
    GArray *nesting;          /* by region: how many times over it is open */
    GArray *marks;            /* their regions, the latest last */
    GArray *framed, *roaming; /* the starts that have not stopped */
    size_t deepest;           /* the depth of the stack at the latest framed one; else 0 */
};

/* `parent` is NULL but for a forked child. */
void open_regions_init(struct open_regions *where, const struct region_sets *region_sets,
                       const struct open_regions *parent);
void open_regions_clear(struct open_regions *where);

/* The thread passes a bound, with `depth` frames on its stack. */
void region_sets_cross(struct region_sets *region_sets, struct open_regions *where,
                       const struct bound *bound, size_t depth);

/* Ends the framed regions of all frames but the first `kept`. */
void region_sets_unwind(struct region_sets *region_sets, struct open_regions *where, size_t kept);

/* Moves to a new `other` what lies beyond the first `depth` frames and the first `marks` marks. */
void region_sets_split(struct region_sets *region_sets, struct open_regions *where, size_t depth,
                       unsigned marks, struct open_regions *other);

/* Opens another thread's regions, which count no entry; and closes them again. `lent` may be NULL.
 */
void region_sets_lend(struct region_sets *region_sets, struct open_regions *where,
                      const struct region_set *lent);
void region_sets_take_back(struct region_sets *region_sets, struct open_regions *where,
                           const struct region_set *lent);

/* Counts the marked regions that a thread leaves open as it ends. */
void region_sets_end_thread(struct region_sets *region_sets, const struct open_regions *where);

#endif
