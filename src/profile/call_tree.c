#include "profile/call_tree.h"

#include "profile/call_shares.h"
#include "profile/call_tables.h"
#include "profile/contents.h"
#include "profile/table_reader.h"

struct reading {
    struct profile *profile;
    struct call_tree *tree;
    size_t thread_count;
    GHashTable *stored; /* the profile's functions, by object and address */
    GArray *lists[CALL_TABLE_COUNT];
};

static struct call_cost take_cost(struct table_reader *row)
{
    uint64_t instructions = take_integer(row);
    return (struct call_cost){instructions, take_integer(row)};
}

static bool take_function(struct reading *reading, struct table_reader *row, size_t *function)
{
    GArray *functions = reading->lists[CALL_TABLE_FUNCTIONS];
    size_t index;
    if (!take_index(row, functions->len, &index))
        return false;
    *function = g_array_index(functions, size_t, index);
    return true;
}

static bool take_thread(struct reading *reading, struct table_reader *row, unsigned *thread)
{
    size_t index;
    if (!take_index(row, reading->thread_count, &index))
        return false;
    *thread = (unsigned)index;
    return true;
}

static bool read_function(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    const struct profile *profile = reading->profile;
    GArray *functions = reading->lists[CALL_TABLE_FUNCTIONS];
    size_t object;
    if (take_integer(row) != functions->len + 1 || !take_index(row, profile->objects->len, &object))
        return false;
    struct stored_function key = {.object = &profile->run.objects[object],
                                  .function.address = take_integer(row)};
    const struct stored_function *found = g_hash_table_lookup(reading->stored, &key);
    if (!found)
        return false;
    size_t index = (size_t)(found - &g_array_index(profile->functions, struct stored_function, 0));
    g_array_append_val(functions, index);
    reading->tree->totals[index].calls = take_integer(row);
    reading->tree->totals[index].inclusive = take_cost(row);
    return true;
}

static bool read_node(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    GArray *nodes = reading->lists[CALL_TABLE_NODES];
    uint64_t id = take_integer(row), parent = take_integer(row);
    struct call_node node = {.parent = parent ? parent - 1 : CALL_NONE};
    if (id != nodes->len + 1 || parent >= id || !take_function(reading, row, &node.function) ||
        !take_thread(reading, row, &node.thread))
        return false;
    node.is_cut = take_integer(row);
    node.calls = take_integer(row);
    node.self = take_cost(row);
    reading->tree->is_capped |= node.is_cut;
    g_array_append_val(nodes, node);
    return true;
}

static bool read_edge(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    struct call_edge edge;
    if (!take_function(reading, row, &edge.caller) || !take_function(reading, row, &edge.callee))
        return false;
    edge.calls = take_integer(row);
    edge.inclusive = take_cost(row);
    g_array_append_val(reading->lists[CALL_TABLE_EDGES], edge);
    return true;
}

static bool read_span(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    struct call_span span;
    if (!take_function(reading, row, &span.function) || !take_thread(reading, row, &span.thread))
        return false;
    span.depth = (unsigned)take_integer(row);
    span.start = take_integer(row);
    span.end = span.start + take_integer(row);
    g_array_append_val(reading->lists[CALL_TABLE_SPANS], span);
    return span.end >= span.start;
}

static bool read_limits(void *context, struct table_reader *row)
{
    ((struct reading *)context)->tree->shortest_span = take_integer(row);
    return true;
}

static bool read_variation(void *context, struct table_reader *row)
{
    struct reading *reading = context;
    struct call_variation variation;
    if (!take_function(reading, row, &variation.function))
        return false;
    variation.calls = take_integer(row);
    variation.min = take_integer(row);
    variation.median = take_integer(row);
    variation.p99 = take_integer(row);
    variation.max = take_integer(row);
    variation.is_exact = take_integer(row);
    variation.slowest_call = take_integer(row);
    variation.slowest_start = take_integer(row);
    if (!take_thread(reading, row, &variation.slowest_thread))
        return false;
    g_array_append_val(reading->lists[CALL_TABLE_VARIATIONS], variation);
    return true;
}

static bool count_thread(void *context, struct table_reader *row)
{
    uint64_t id = take_integer(row);
    take_integer(row);
    return id == ++((struct reading *)context)->thread_count;
}

static struct call_cost sum_nodes(struct call_tree *tree)
{
    struct call_cost roots = {0};
    for (size_t i = 0; i < tree->node_count; i++)
        tree->nodes[i].inclusive = tree->nodes[i].self;
    for (size_t i = tree->node_count; i--;) {
        const struct call_node *node = &tree->nodes[i];
        struct call_cost *sum =
            node->parent == CALL_NONE ? &roots : &tree->nodes[node->parent].inclusive;
        sum->instructions += node->inclusive.instructions;
        sum->cycles += node->inclusive.cycles;
    }
    return roots;
}

static bool add_up(struct call_tree *tree, struct profile *profile, size_t cpu, struct error *error)
{
    const uint64_t *totals = profile->run.cpus[cpu].totals.metrics;
    struct call_cost sum = sum_nodes(tree);
    tree->is_apportioned = !sum.cycles && totals[METRIC_CYCLES];
    if (tree->is_apportioned) {
        struct profile_rows *rows = profile_read_rows(profile, cpu, PROFILE_BY_FUNCTION, error);
        if (!rows)
            return false;
        call_share_self(tree, rows);
        profile_rows_free(rows);
        sum = sum_nodes(tree);
        call_share_inclusive(tree);
    }
    if (sum.instructions != totals[METRIC_INSTRUCTIONS] || sum.cycles != totals[METRIC_CYCLES])
        return archive_damaged(profile->archive, error, "its calls do not add up to its totals");
    return true;
}

static bool read_tables(struct reading *reading, struct error *error)
{
    static bool (*const readers[CALL_TABLE_COUNT])(void *, struct table_reader *) = {
        [CALL_TABLE_FUNCTIONS] = read_function, [CALL_TABLE_NODES] = read_node,
        [CALL_TABLE_EDGES] = read_edge,         [CALL_TABLE_SPANS] = read_span,
        [CALL_TABLE_LIMITS] = read_limits,      [CALL_TABLE_VARIATIONS] = read_variation,
    };
    const struct profile *profile = reading->profile;
    g_autoptr(GHashTable) stored = reading->stored = profile_index_functions(profile);
    if (!table_read(profile->archive, TABLE_THREADS, count_thread, reading, error))
        return false;
    for (unsigned i = 0; i < CALL_TABLE_COUNT; i++)
        if (!table_read_shape(profile->archive, &call_table_shapes[i], readers[i], reading, error))
            return false;
    return true;
}

static bool read_flat(struct reading *reading, size_t cpu, struct error *error)
{
    struct profile_rows *rows =
        profile_read_rows(reading->profile, cpu, PROFILE_BY_FUNCTION, error);
    if (!rows)
        return false;
    for (size_t i = 0; i < rows->count; i++) {
        const uint64_t *metrics = rows->rows[i].costs.metrics;
        struct call_cost cost = {metrics[METRIC_INSTRUCTIONS], metrics[METRIC_CYCLES]};
        struct call_node node = {.parent = CALL_NONE, .function = i, .self = cost};
        g_array_append_val(reading->lists[CALL_TABLE_NODES], node);
        reading->tree->totals[i].inclusive = cost;
    }
    profile_rows_free(rows);
    return true;
}

struct call_tree *call_tree_read(struct profile *profile, size_t cpu, struct error *error)
{
    static const unsigned sizes[CALL_TABLE_COUNT] = {
        [CALL_TABLE_FUNCTIONS] = sizeof(size_t),
        [CALL_TABLE_NODES] = sizeof(struct call_node),
        [CALL_TABLE_EDGES] = sizeof(struct call_edge),
        [CALL_TABLE_SPANS] = sizeof(struct call_span),
        [CALL_TABLE_LIMITS] = 1,
        [CALL_TABLE_VARIATIONS] = sizeof(struct call_variation),
    };
    struct call_tree *tree = g_new0(struct call_tree, 1);
    tree->is_flat = profile->run.cpus[cpu].position ||
                    !table_exists(profile->archive, &call_table_shapes[CALL_TABLE_NODES]);
    tree->function_count = profile->functions->len;
    tree->totals = g_new0(struct call_total, tree->function_count);
    struct reading reading = {.profile = profile, .tree = tree};
    for (unsigned i = 0; i < CALL_TABLE_COUNT; i++)
        reading.lists[i] = g_array_new(false, false, sizes[i]);
    bool is_read = tree->is_flat ? read_flat(&reading, cpu, error) : read_tables(&reading, error);
    tree->nodes = g_array_steal(reading.lists[CALL_TABLE_NODES], &tree->node_count);
    tree->edges = g_array_steal(reading.lists[CALL_TABLE_EDGES], &tree->edge_count);
    tree->spans = g_array_steal(reading.lists[CALL_TABLE_SPANS], &tree->span_count);
    tree->variations = g_array_steal(reading.lists[CALL_TABLE_VARIATIONS], &tree->variation_count);
    for (unsigned i = 0; i < CALL_TABLE_COUNT; i++)
        g_array_unref(reading.lists[i]);
    if (!is_read || !add_up(tree, profile, cpu, error))
        g_clear_pointer(&tree, call_tree_free);
    return tree;
}

void call_tree_free(struct call_tree *tree)
{
    if (!tree)
        return;
    g_free(tree->nodes);
    g_free(tree->totals);
    g_free(tree->edges);
    g_free(tree->spans);
    g_free(tree->variations);
    g_free(tree);
}
