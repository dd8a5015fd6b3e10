#include "sim/context/open_regions.h"

struct open_span {
    unsigned request, region;
    size_t depth;
};

static void free_region_set(void *pointer)
{
    struct region_set *region_set = pointer;
    g_bytes_unref(region_set->regions);
    g_hash_table_unref(region_set->neighbours);
    g_free(region_set);
}

static struct region_set *add_region_set(struct region_sets *region_sets, GBytes *regions)
{
    struct region_set *region_set = g_new(struct region_set, 1);
    *region_set = (struct region_set){.number = region_sets->all->len,
                                      .regions = g_bytes_ref(regions),
                                      .neighbours = g_hash_table_new(NULL, NULL)};
    size_t size;
    const unsigned *numbers = g_bytes_get_data(regions, &size);
    region_set->is_selected = size && region_numbered(region_sets->map, numbers[0])->is_selected;
    g_ptr_array_add(region_sets->all, region_set);
    g_hash_table_insert(region_sets->by_regions, regions, region_set);
    return region_set;
}

void region_sets_init(struct region_sets *region_sets, struct region_map *map)
{
    *region_sets =
        (struct region_sets){.map = map,
                             .all = g_ptr_array_new_with_free_func(free_region_set),
                             .by_regions = g_hash_table_new(g_bytes_hash, g_bytes_equal)};
    g_autoptr(GBytes) none = g_bytes_new_static("", 0);
    add_region_set(region_sets, none);
}

void region_sets_clear(struct region_sets *region_sets)
{
    g_hash_table_unref(region_sets->by_regions);
    g_ptr_array_unref(region_sets->all);
}

const unsigned *region_set_members(const struct region_set *region_set, size_t *count)
{
    size_t size = 0;
    const unsigned *numbers = region_set ? g_bytes_get_data(region_set->regions, &size) : NULL;
    *count = size / sizeof *numbers;
    return numbers;
}

bool region_set_has(const struct region_set *region_set, unsigned region)
{
    size_t count;
    const unsigned *numbers = region_set_members(region_set, &count);
    while (count && numbers[count - 1] != region)
        count--;
    return count != 0;
}

static GArray *copy_or_new(GArray *array, unsigned element_size)
{
    return array ? g_array_copy(array) : g_array_new(false, true, element_size);
}

void open_regions_init(struct open_regions *where, const struct region_sets *region_sets,
                       const struct open_regions *parent)
{
    *where = parent ? *parent : (struct open_regions){.region_set = region_sets->all->pdata[0]};
    where->nesting = copy_or_new(where->nesting, sizeof(unsigned));
    where->marks = copy_or_new(where->marks, sizeof(unsigned));
    where->framed = copy_or_new(where->framed, sizeof(struct open_span));
    where->roaming = copy_or_new(where->roaming, sizeof(struct open_span));
}

void open_regions_clear(struct open_regions *where)
{
    g_array_unref(where->nesting);
    g_array_unref(where->marks);
    g_array_unref(where->framed);
    g_array_unref(where->roaming);
}

static struct region_set *find_neighbour(struct region_sets *region_sets,
                                         struct region_set *region_set, unsigned region)
{
    size_t size;
    const unsigned *numbers = g_bytes_get_data(region_set->regions, &size);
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
        return region_sets->all->pdata[0];
    g_autoptr(GBytes) regions = g_bytes_new(changed->data, changed->len * sizeof *numbers);
    struct region_set *known = g_hash_table_lookup(region_sets->by_regions, regions);
    return known ? known : add_region_set(region_sets, regions);
}

static void move(struct region_sets *region_sets, struct open_regions *where, unsigned region)
{
    struct region_set *next =
        g_hash_table_lookup(where->region_set->neighbours, GUINT_TO_POINTER(region));
    if (!next) {
        region_sets->is_overrun |= region_sets->all->len == MAX_REGION_SETS;
        if (region_sets->is_overrun)
            return;
        next = find_neighbour(region_sets, where->region_set, region);
        g_hash_table_insert(where->region_set->neighbours, GUINT_TO_POINTER(region), next);
    }
    where->region_set = next;
}

/* Returns whether it was not open already. */
static bool open_region(struct region_sets *region_sets, struct open_regions *where,
                        unsigned region)
{
    if (region >= where->nesting->len)
        g_array_set_size(where->nesting, region + 1);
    if (g_array_index(where->nesting, unsigned, region)++)
        return false;
    move(region_sets, where, region);
    return true;
}

static void enter(struct region_sets *region_sets, struct open_regions *where, unsigned region)
{
    region_numbered(region_sets->map, region)->entries += open_region(region_sets, where, region);
}

static void leave(struct region_sets *region_sets, struct open_regions *where, unsigned region)
{
    if (!--g_array_index(where->nesting, unsigned, region))
        move(region_sets, where, region);
}

static struct open_span *span_at(const GArray *spans, unsigned index)
{
    return &g_array_index(spans, struct open_span, index);
}

static void note_deepest(struct open_regions *where)
{
    where->deepest = where->framed->len ? span_at(where->framed, where->framed->len - 1)->depth : 0;
}

static void cross_span(struct region_sets *region_sets, struct open_regions *where,
                       const struct bound *bound, size_t depth)
{
    GArray *spans = bound->is_framed ? where->framed : where->roaming;
    struct open_span span = {bound->request, bound->region, bound->is_framed ? depth : 0};
    bool may_be_open =
        span.region < where->nesting->len && g_array_index(where->nesting, unsigned, span.region);
    unsigned place = may_be_open ? spans->len : 0;
    while (place && span_at(spans, place - 1)->depth == span.depth &&
           span_at(spans, place - 1)->request != span.request)
        place--;
    bool is_open = place && span_at(spans, place - 1)->depth == span.depth;
    if (bound->kind == BOUND_START && !is_open) {
        region_sets->map->has_started[span.request] = true;
        g_array_append_val(spans, span);
        enter(region_sets, where, span.region);
    } else if (bound->kind == BOUND_STOP && is_open) {
        g_array_remove_index(spans, place - 1);
        leave(region_sets, where, span.region);
    }
    note_deepest(where);
}

void region_sets_cross(struct region_sets *region_sets, struct open_regions *where,
                       const struct bound *bound, size_t depth)
{
    GArray *marks = where->marks;
    if (bound->kind == BOUND_START || bound->kind == BOUND_STOP) {
        cross_span(region_sets, where, bound, depth);
    } else if (bound->kind == BOUND_MARK_BEGIN && marks->len == MAX_OPEN_MARKS) {
        region_sets->is_overrun = true;
    } else if (bound->kind == BOUND_MARK_BEGIN) {
        g_array_append_vals(marks, &bound->region, 1);
        enter(region_sets, where, bound->region);
    } else if (marks->len) {
        leave(region_sets, where, g_array_index(marks, unsigned, marks->len - 1));
        g_array_set_size(marks, marks->len - 1);
    } else {
        region_sets->stray_ends++;
    }
}

void region_sets_unwind(struct region_sets *region_sets, struct open_regions *where, size_t kept)
{
    while (where->deepest > kept) {
        leave(region_sets, where, span_at(where->framed, where->framed->len - 1)->region);
        g_array_set_size(where->framed, where->framed->len - 1);
        note_deepest(where);
    }
}

void region_sets_split(struct region_sets *region_sets, struct open_regions *where, size_t depth,
                       unsigned marks, struct open_regions *other)
{
    open_regions_init(other, region_sets, NULL);
    for (unsigned i = marks; i < where->marks->len; i++) {
        unsigned region = g_array_index(where->marks, unsigned, i);
        g_array_append_val(other->marks, region);
        open_region(region_sets, other, region);
        leave(region_sets, where, region);
    }
    g_array_set_size(where->marks, MIN(marks, where->marks->len));
    for (unsigned i = 0; i < where->framed->len; i++) {
        struct open_span span = *span_at(where->framed, i);
        if (span.depth <= depth)
            continue;
        span.depth -= depth;
        g_array_append_val(other->framed, span);
        open_region(region_sets, other, span.region);
    }
    note_deepest(other);
}

void region_sets_lend(struct region_sets *region_sets, struct open_regions *where,
                      const struct region_set *lent)
{
    size_t count;
    const unsigned *regions = region_set_members(lent, &count);
    for (size_t i = 0; i < count; i++)
        open_region(region_sets, where, regions[i]);
}

void region_sets_take_back(struct region_sets *region_sets, struct open_regions *where,
                           const struct region_set *lent)
{
    size_t count;
    const unsigned *regions = region_set_members(lent, &count);
    /* The thread may be on another stack by now, which never had them. */
    for (size_t i = 0; i < count; i++)
        if (region_set_has(where->region_set, regions[i]))
            leave(region_sets, where, regions[i]);
}

void region_sets_end_thread(struct region_sets *region_sets, const struct open_regions *where)
{
    for (unsigned i = 0; i < where->marks->len; i++)
        region_numbered(region_sets->map, g_array_index(where->marks, unsigned, i))->unclosed++;
}
