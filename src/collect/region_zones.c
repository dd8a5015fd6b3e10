#include "collect/region_zones.h"

struct open_span {
    unsigned request, region;
    size_t depth;
};

static void free_zone(void *pointer)
{
    struct zone *zone = pointer;
    g_bytes_unref(zone->regions);
    g_hash_table_unref(zone->neighbours);
    g_free(zone);
}

static struct zone *add_zone(struct zones *zones, GBytes *regions)
{
    struct zone *zone = g_new(struct zone, 1);
    *zone = (struct zone){.number = zones->all->len,
                          .regions = g_bytes_ref(regions),
                          .neighbours = g_hash_table_new(NULL, NULL)};
    size_t size;
    const unsigned *numbers = g_bytes_get_data(regions, &size);
    zone->is_selected = size && region_numbered(zones->map, numbers[0])->is_selected;
    g_ptr_array_add(zones->all, zone);
    g_hash_table_insert(zones->by_regions, regions, zone);
    return zone;
}

void zones_init(struct zones *zones, struct region_map *map)
{
    *zones = (struct zones){.map = map,
                            .all = g_ptr_array_new_with_free_func(free_zone),
                            .by_regions = g_hash_table_new(g_bytes_hash, g_bytes_equal)};
    g_autoptr(GBytes) none = g_bytes_new_static("", 0);
    add_zone(zones, none);
}

void zones_clear(struct zones *zones)
{
    g_hash_table_unref(zones->by_regions);
    g_ptr_array_unref(zones->all);
}

static GArray *copy_or_new(GArray *array, unsigned element_size)
{
    return array ? g_array_copy(array) : g_array_new(false, true, element_size);
}

void whereabouts_init(struct whereabouts *where, const struct zones *zones,
                      const struct whereabouts *parent)
{
    *where = parent ? *parent : (struct whereabouts){.zone = zones->all->pdata[0]};
    where->nesting = copy_or_new(where->nesting, sizeof(unsigned));
    where->marks = copy_or_new(where->marks, sizeof(unsigned));
    where->framed = copy_or_new(where->framed, sizeof(struct open_span));
    where->roaming = copy_or_new(where->roaming, sizeof(struct open_span));
}

void whereabouts_clear(struct whereabouts *where)
{
    g_array_unref(where->nesting);
    g_array_unref(where->marks);
    g_array_unref(where->framed);
    g_array_unref(where->roaming);
}

static struct zone *find_neighbour(struct zones *zones, struct zone *zone, unsigned region)
{
    size_t size;
    const unsigned *numbers = g_bytes_get_data(zone->regions, &size);
    unsigned count = size / sizeof *numbers, at = 0;
    while (at < count && numbers[at] < region)
        at++;
    g_autoptr(GArray) changed = g_array_sized_new(false, false, sizeof *numbers, count + 1);
    g_array_append_vals(changed, numbers, count);
    if (at < count && numbers[at] == region)
        g_array_remove_index(changed, at);
    else
        g_array_insert_val(changed, at, region);
    if (!changed->len)
        return zones->all->pdata[0];
    g_autoptr(GBytes) regions = g_bytes_new(changed->data, changed->len * sizeof *numbers);
    struct zone *known = g_hash_table_lookup(zones->by_regions, regions);
    return known ? known : add_zone(zones, regions);
}

static void move(struct zones *zones, struct whereabouts *where, unsigned region)
{
    struct zone *next = g_hash_table_lookup(where->zone->neighbours, GUINT_TO_POINTER(region));
    if (!next) {
        zones->is_overrun |= zones->all->len == MOST_ZONES;
        if (zones->is_overrun)
            return;
        next = find_neighbour(zones, where->zone, region);
        g_hash_table_insert(where->zone->neighbours, GUINT_TO_POINTER(region), next);
    }
    where->zone = next;
}

/* Returns whether it was not open already. */
static bool open_region(struct zones *zones, struct whereabouts *where, unsigned region)
{
    if (region >= where->nesting->len)
        g_array_set_size(where->nesting, region + 1);
    if (g_array_index(where->nesting, unsigned, region)++)
        return false;
    move(zones, where, region);
    return true;
}

static void enter(struct zones *zones, struct whereabouts *where, unsigned region)
{
    region_numbered(zones->map, region)->entries += open_region(zones, where, region);
}

static void leave(struct zones *zones, struct whereabouts *where, unsigned region)
{
    if (!--g_array_index(where->nesting, unsigned, region))
        move(zones, where, region);
}

static struct open_span *span_at(const GArray *spans, unsigned index)
{
    return &g_array_index(spans, struct open_span, index);
}

static void note_deepest(struct whereabouts *where)
{
    where->deepest = where->framed->len ? span_at(where->framed, where->framed->len - 1)->depth : 0;
}

static void cross_span(struct zones *zones, struct whereabouts *where, const struct bound *bound,
                       size_t depth)
{
    GArray *spans = bound->is_framed ? where->framed : where->roaming;
    struct open_span span = {bound->request, bound->region, bound->is_framed ? depth : 0};
    bool may_be_open = span.region < where->nesting->len &&
                       g_array_index(where->nesting, unsigned, span.region);
    unsigned place = may_be_open ? spans->len : 0;
    while (place && span_at(spans, place - 1)->depth == span.depth &&
           span_at(spans, place - 1)->request != span.request)
        place--;
    bool is_open = place && span_at(spans, place - 1)->depth == span.depth;
    if (bound->kind == BOUND_START && !is_open) {
        zones->map->has_started[span.request] = true;
        g_array_append_val(spans, span);
        enter(zones, where, span.region);
    } else if (bound->kind == BOUND_STOP && is_open) {
        g_array_remove_index(spans, place - 1);
        leave(zones, where, span.region);
    }
    note_deepest(where);
}

void zones_cross(struct zones *zones, struct whereabouts *where, const struct bound *bound,
                 size_t depth)
{
    GArray *marks = where->marks;
    if (bound->kind == BOUND_START || bound->kind == BOUND_STOP) {
        cross_span(zones, where, bound, depth);
    } else if (bound->kind == BOUND_MARK_BEGIN && marks->len == MOST_OPEN_MARKS) {
        zones->is_overrun = true;
    } else if (bound->kind == BOUND_MARK_BEGIN) {
        g_array_append_vals(marks, &bound->region, 1);
        enter(zones, where, bound->region);
    } else if (marks->len) {
        leave(zones, where, g_array_index(marks, unsigned, marks->len - 1));
        g_array_set_size(marks, marks->len - 1);
    } else {
        zones->stray_ends++;
    }
}

void zones_unwind(struct zones *zones, struct whereabouts *where, size_t kept)
{
    while (where->deepest > kept) {
        leave(zones, where, span_at(where->framed, where->framed->len - 1)->region);
        g_array_set_size(where->framed, where->framed->len - 1);
        note_deepest(where);
    }
}

void zones_split(struct zones *zones, struct whereabouts *where, size_t depth, unsigned marks,
                 struct whereabouts *other)
{
    whereabouts_init(other, zones, NULL);
    for (unsigned i = marks; i < where->marks->len; i++) {
        unsigned region = g_array_index(where->marks, unsigned, i);
        g_array_append_val(other->marks, region);
        open_region(zones, other, region);
        leave(zones, where, region);
    }
    g_array_set_size(where->marks, MIN(marks, where->marks->len));
    for (unsigned i = 0; i < where->framed->len; i++) {
        struct open_span span = *span_at(where->framed, i);
        if (span.depth <= depth)
            continue;
        span.depth -= depth;
        g_array_append_val(other->framed, span);
        open_region(zones, other, span.region);
    }
    note_deepest(other);
}

void zones_end_thread(struct zones *zones, const struct whereabouts *where)
{
    for (unsigned i = 0; i < where->marks->len; i++)
        region_numbered(zones->map, g_array_index(where->marks, unsigned, i))->unclosed++;
}
