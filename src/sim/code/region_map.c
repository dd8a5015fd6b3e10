#include "sim/code/region_map.h"

#include "symbols/region_marks.h"

#include <string.h>

static unsigned number_region(struct region_map *map, const char *name)
{
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(map->numbers, name));
    if (known)
        return known - 1;
    struct region region = {.name = g_strdup(name)};
    g_array_append_val(map->regions, region);
    g_hash_table_insert(map->numbers, region.name, GUINT_TO_POINTER(map->regions->len));
    return map->regions->len - 1;
}

static int by_address(const void *first, const void *second)
{
    const struct bound *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

/* A selected function's name may have gained its namespace. */
static unsigned place_of(const char *const *functions, const char *symbol)
{
    g_autofree char *ending = g_strconcat("::", symbol, NULL);
    unsigned qualified = 0;
    for (unsigned place = 1; functions[place - 1]; place++) {
        if (g_str_equal(functions[place - 1], symbol))
            return place;
        if (g_str_has_suffix(functions[place - 1], ending))
            qualified = place;
    }
    return qualified;
}

struct region_map *region_map_new(const struct selection *selection)
{
    struct region_map *map = g_new(struct region_map, 1);
    *map =
        (struct region_map){.regions = g_array_new(false, false, sizeof(struct region)),
                            .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .is_found = g_new0(bool, selection->region_count + 1),
                            .has_started = g_new0(bool, selection->region_count + 1),
                            .functions = g_array_new(false, false, sizeof(struct bound))};
    for (unsigned i = 0; i < selection->region_count; i++) {
        const struct region_request *request = &selection->regions[i];
        struct bound start = {
            .region = number_region(map, request->name), .request = i, .is_framed = true};
        region_numbered(map, start.region)->is_selected = true;
        if (request->kind != REGION_FUNCTION)
            continue;
        start.address = place_of(selection->functions, request->symbol);
        g_array_append_val(map->functions, start);
    }
    g_array_sort(map->functions, by_address);
    return map;
}

void region_map_free(struct region_map *map)
{
    g_array_unref(map->regions);
    g_hash_table_unref(map->numbers);
    g_array_unref(map->functions);
    g_free(map->is_found);
    g_free(map->has_started);
    g_free(map);
}

static void keep_function(void *functions, const struct function *function)
{
    g_ptr_array_add(functions, (void *)function);
}

GPtrArray *region_request_functions(const struct region_request *request, struct object *object)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (!object_find_functions(object, request->symbol, keep_function, found)) {
        g_autofree char *whole = object_qualify_function(object, request->symbol);
        if (whole)
            object_find_functions(object, whole, keep_function, found);
    }
    /* Offsets into a function say nothing of the compiler's clones of it. */
    GPtrArray *exact = g_ptr_array_new();
    for (unsigned i = 0; i < found->len; i++)
        if (g_strcmp0(((const struct function *)found->pdata[i])->symbol, request->symbol) == 0)
            g_ptr_array_add(exact, found->pdata[i]);
    if (!exact->len)
        g_ptr_array_extend(exact, found, NULL, NULL);
    return exact;
}

static void add_span(struct code_object *object, struct bound bound, uint64_t first, uint64_t last)
{
    bound.is_framed =
        object_function_at(object->symbols, first) == object_function_at(object->symbols, last);
    bound.address = first;
    g_array_append_val(object->bounds, bound);
    bound.address = last;
    bound.kind = BOUND_STOP;
    g_array_append_val(object->bounds, bound);
}

static void add_request(struct code *code, struct code_object *object, unsigned index)
{
    const struct region_request *request = &code->selection->regions[index];
    struct bound start = {.region = number_region(code->regions, request->name), .request = index};
    if (request->kind == REGION_ADDRESSES && g_strcmp0(object->path, code->main_path) == 0)
        add_span(object, start, request->first, request->last);
    if (request->kind != REGION_OFFSETS)
        return;
    g_autoptr(GPtrArray) functions = region_request_functions(request, object->symbols);
    for (unsigned i = 0; i < functions->len; i++) {
        const struct function *function = functions->pdata[i];
        code->regions->is_found[index] = true;
        start.address = function->address + request->first;
        start.is_framed = true;
        /* A symbol's end is no instruction of its own, so that region lasts until the return. */
        if (request->last)
            add_span(object, start, start.address,
                     function->address + function->size + request->last);
        else
            g_array_append_val(object->bounds, start);
    }
}

void region_map_add_object(struct code *code, struct code_object *object)
{
    for (unsigned i = 0; i < code->selection->region_count; i++)
        add_request(code, object, i);
    g_autoptr(GArray) marks = region_marks_read(object->symbols);
    for (unsigned i = 0; i < marks->len; i++) {
        const struct region_mark *mark = &g_array_index(marks, struct region_mark, i);
        struct bound bound = {.address = mark->address,
                              .kind = mark->name ? BOUND_MARK_BEGIN : BOUND_MARK_END};
        if (mark->name) {
            bound.region = number_region(code->regions, mark->name);
            region_numbered(code->regions, bound.region)->is_marked = true;
        }
        g_array_append_val(object->bounds, bound);
    }
    g_array_sort(object->bounds, by_address);
}

static unsigned first_from(const GArray *bounds, uint64_t address)
{
    unsigned low = 0, high = bounds->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(bounds, struct bound, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool comes_after(const struct bound *bound)
{
    return bound->kind == BOUND_STOP || bound->kind == BOUND_MARK_BEGIN;
}

static int by_execution(const void *first, const void *second)
{
    const struct bound *a = first, *b = second;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return comes_after(b) - comes_after(a);
}

static unsigned position_in(const struct code_block *block, const struct bound *bound)
{
    unsigned index = 0;
    for (uint64_t end = block->object_address;
         (end += block->instructions[index]->encoding.size) <= bound->address;)
        index++;
    unsigned position = index + comes_after(bound);
    /* A branch and its delay slot stay together. */
    if (position && position < block->count &&
        block->instructions[position - 1]->instruction.has_delay_slot)
        return comes_after(bound) ? position + 1 : position - 1;
    return position;
}

static GArray *find_bounds(const struct code *code, const struct code_block *block)
{
    GArray *found = g_array_new(false, false, sizeof(struct bound));
    const GArray *functions = code->regions->functions, *bounds = block->object->bounds;
    if (block->enters)
        for (unsigned i = first_from(functions, block->enters),
                      end = first_from(functions, block->enters + 1);
             i < end; i++)
            g_array_append_val(found, g_array_index(functions, struct bound, i));
    uint64_t end_address = block->object_address + (block->end - block->address);
    for (unsigned i = first_from(bounds, block->object_address),
                  end = first_from(bounds, end_address);
         i < end; i++) {
        struct bound bound = g_array_index(bounds, struct bound, i);
        bound.position = position_in(block, &bound);
        g_array_append_val(found, bound);
    }
    g_array_sort(found, by_execution);
    return found;
}

void region_map_cut(struct code *code, struct code_block *block)
{
    if (!block->object->bounds->len && !code->regions->functions->len)
        return;
    g_autoptr(GArray) found = find_bounds(code, block);
    if (!found->len)
        return;
    size_t bytes = found->len * sizeof(struct bound);
    struct block_cuts *cuts =
        arena_take(&code->arena, sizeof *cuts + (found->len + 1) * sizeof(struct code_block *));
    cuts->bounds = memcpy(arena_take(&code->arena, bytes), found->data, bytes);
    cuts->bound_count = found->len;
    for (unsigned i = 0, first = 0; first < block->count; i++) {
        unsigned end = i < found->len ? cuts->bounds[i].position : block->count;
        if (end > first)
            cuts->parts[cuts->part_count++] = code_slice(code, block, first, end - first);
        first = end;
    }
    block->cuts = cuts;
    code->has_cuts = true;
}
