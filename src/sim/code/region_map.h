/* Where regions begin and end in a program's code. docs/guide/regions.md gives the rules. */
#ifndef TAKT_SIM_CODE_REGION_MAP_H
#define TAKT_SIM_CODE_REGION_MAP_H

#include "sim/code/code.h"

struct region {
    char *name;
    bool is_selected, is_marked;
    uint64_t entries;
    uint64_t unclosed; /* its marks that were open as their thread ended */
};

enum bound_kind {
    BOUND_START,      /* before its instruction */
    BOUND_STOP,       /* after it */
    BOUND_MARK_BEGIN, /* after its no-op */
    BOUND_MARK_END,   /* before it */
};

struct bound {
    uint64_t address; /* of any byte of its instruction */
    enum bound_kind kind;
    unsigned region;
    unsigned request;  /* that a start or a stop is for */
    bool is_framed;    /* both are in one function, so each call has its own, and ends it */
    unsigned position; /* in a block: how many of its instructions come before it */
};

/* A block, cut at its bounds. */
struct block_cuts {
    const struct bound *bounds; /* in order of execution */
    unsigned bound_count, part_count;
    struct code_block *parts[];
};

struct region_map {
    GArray *regions;     /* of struct region; the selected ones first */
    GHashTable *numbers; /* a region's name, to its number plus 1 */
    bool *is_found;      /* for each request, whether its symbol is */
    bool *has_started;   /* and whether it ran */
    GArray *functions;   /* of struct bound, with a block's `enters` for the address */
};

struct region_map *region_map_new(const struct selection *selection);
void region_map_free(struct region_map *map);

static inline struct region *region_numbered(const struct region_map *map, unsigned number)
{
    return &g_array_index(map->regions, struct region, number);
}

/* Sets the bounds of an object that has symbols. */
void region_map_add_object(struct code *code, struct code_object *object);

/* Sets the cuts of a block that has bounds. */
void region_map_cut(struct code *code, struct code_block *block);

/* Returns a new array of the `const struct function *` that a request's symbol means. */
GPtrArray *region_request_functions(const struct region_request *request, struct object *object);

#endif
