#include "views/analysis/loop_nest.h"

enum {
    /* Deeper loops count as part of the one around them, which keeps the time linear. */
    MAX_NEST_DEPTH = 32
};

struct mark {
    unsigned region;        /* the innermost set of nodes that it is known to lie in */
    unsigned order, lowest; /* Tarjan's, from 1 */
    unsigned next_successor;
    bool is_header, is_entry;
};

struct search {
    const struct flow_node *nodes;
    struct mark *marks;
    unsigned regions, visits;
    GArray *path, *pending; /* of node numbers */
    GArray *loops;
};

static unsigned node_at(const GArray *nodes, unsigned index)
{
    return g_array_index(nodes, unsigned, index);
}

static void enter(struct search *search, unsigned node)
{
    search->marks[node].order = search->marks[node].lowest = ++search->visits;
    g_array_append_val(search->path, node);
    g_array_append_val(search->pending, node);
}

static GArray *take_component(struct search *search, unsigned root)
{
    GArray *pending = search->pending, *component = g_array_new(false, false, sizeof(unsigned));
    unsigned first = pending->len;
    search->regions++;
    do
        search->marks[node_at(pending, --first)].region = search->regions;
    while (node_at(pending, first) != root);
    g_array_append_vals(component, &g_array_index(pending, unsigned, first), pending->len - first);
    g_array_set_size(pending, first);
    return component;
}

/* Tarjan's search, with no recursion: a function may be very long. A finished component gets a
 * region of its own, and comes after all that it leads to. */
static void find_components(struct search *search, unsigned start, GPtrArray *components)
{
    struct mark *marks = search->marks;
    unsigned region = marks[start].region;
    GArray *path = search->path;
    enter(search, start);
    while (path->len) {
        unsigned node = node_at(path, path->len - 1);
        struct mark *mark = &marks[node];
        if (mark->next_successor < search->nodes[node].successor_count) {
            unsigned next = search->nodes[node].successors[mark->next_successor++];
            if (marks[next].region != region || marks[next].is_header)
                continue;
            if (marks[next].order)
                mark->lowest = MIN(mark->lowest, marks[next].order);
            else
                enter(search, next);
            continue;
        }
        g_array_set_size(path, path->len - 1);
        if (mark->lowest == mark->order) {
            g_ptr_array_add(components, take_component(search, node));
        } else {
            struct mark *parent = &marks[node_at(path, path->len - 1)];
            parent->lowest = MIN(parent->lowest, mark->lowest);
        }
    }
}

static GPtrArray *split(struct search *search, const GArray *region, unsigned start)
{
    struct mark *marks = search->marks;
    GPtrArray *components = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < region->len; i++)
        marks[node_at(region, i)].order = marks[node_at(region, i)].next_successor = 0;
    find_components(search, start, components);
    for (unsigned i = 0; i < region->len; i++)
        if (!marks[node_at(region, i)].order)
            find_components(search, node_at(region, i), components);
    for (unsigned i = 0; i < region->len; i++) {
        const struct flow_node *node = &search->nodes[node_at(region, i)];
        for (unsigned edge = 0; edge < node->successor_count; edge++) {
            struct mark *next = &marks[node->successors[edge]];
            next->is_entry |= next->region != marks[node_at(region, i)].region;
        }
    }
    return components;
}

static bool is_loop(const struct search *search, const GArray *component)
{
    unsigned first = node_at(component, 0);
    for (unsigned edge = 0; edge < search->nodes[first].successor_count; edge++)
        if (search->nodes[first].successors[edge] == first && !search->marks[first].is_header)
            return true;
    return component->len > 1;
}

/* Of several entries, the busiest is the likeliest to be passed in every iteration. */
static unsigned choose_header(const struct search *search, const GArray *component)
{
    unsigned header = node_at(component, 0);
    for (unsigned i = 1; i < component->len; i++) {
        unsigned node = node_at(component, i);
        if (search->marks[node].is_entry &&
            search->nodes[node].executions > search->nodes[header].executions)
            header = node;
    }
    return header;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_NEST_DEPTH. */
static void add_loops(struct search *search, const GArray *region, unsigned depth)
{
    unsigned header = depth ? choose_header(search, region) : 0;
    search->marks[header].is_header = depth > 0;
    g_autoptr(GPtrArray) components = split(search, region, header);
    struct nested_loop loop = {.own = g_array_new(false, false, sizeof(unsigned))};
    for (unsigned i = components->len; i--;) {
        const GArray *component = components->pdata[i];
        if (depth == MAX_NEST_DEPTH || !is_loop(search, component)) {
            g_array_append_vals(loop.own, component->data, component->len);
            continue;
        }
        for (unsigned k = 0; k < component->len; k++)
            loop.inner_executions =
                MAX(loop.inner_executions, search->nodes[node_at(component, k)].executions);
        add_loops(search, component, depth + 1);
    }
    if (depth)
        g_array_append_val(search->loops, loop);
    else
        g_array_unref(loop.own);
}

static void clear_loop(void *loop)
{
    g_array_unref(((struct nested_loop *)loop)->own);
}

GArray *loop_nest_find(const struct flow_node *nodes, unsigned count)
{
    g_autofree struct mark *marks = g_new0(struct mark, count);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(unsigned));
    struct search search = {.nodes = nodes,
                            .marks = marks,
                            .path = path,
                            .pending = pending,
                            .loops = g_array_new(false, false, sizeof(struct nested_loop))};
    g_array_set_clear_func(search.loops, clear_loop);
    for (unsigned node = 0; node < count; node++)
        g_array_append_val(all, node);
    if (count) {
        marks[0].is_entry = true;
        add_loops(&search, all, 0);
    }
    return search.loops;
}
