#include "views/analysis/call_graph.h"

#include "base/nearest.h"
#include "symbols/names.h"
#include "views/analysis/inlined_code.h"

#include <glib.h>

static int compare_rows(const void *first, const void *second)
{
    const struct call_row *a = first, *b = second;
    if (a->relation != b->relation)
        return a->relation < b->relation ? -1 : 1;
    if (a->inclusive.cycles != b->inclusive.cycles)
        return a->inclusive.cycles > b->inclusive.cycles ? -1 : 1;
    if (a->inclusive.instructions != b->inclusive.instructions)
        return a->inclusive.instructions > b->inclusive.instructions ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

static bool is_meant(const char *name, const struct profile_row *row)
{
    const char *symbol = row->function->symbol;
    return !name || name_selects(name, row->name, symbol);
}

static struct call_row function_row(const struct call_graph *graph, size_t index)
{
    const struct call_tree *tree = graph->tree;
    const struct profile_row *function = &graph->functions->rows[index];
    const struct call_total *total = &tree->totals[index];
    const uint64_t *self = function->costs.metrics;
    /* The two were rounded apart. */
    struct call_row row = {
        .function = function,
        .subject = function,
        .calls = total->calls,
        .inclusive = {MAX(total->inclusive.instructions, self[METRIC_INSTRUCTIONS]),
                      MAX(total->inclusive.cycles, self[METRIC_CYCLES])},
    };
    for (size_t i = 0; i < tree->variation_count; i++)
        if (tree->variations[i].function == index)
            row.variation = &tree->variations[i];
    return row;
}

static void add_neighbours(const struct call_graph *graph, const struct profile_row *subject,
                           GArray *rows)
{
    const struct profile_row *functions = graph->functions->rows;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct call_row));
    for (size_t i = 0; i < graph->tree->edge_count; i++) {
        const struct call_edge *edge = &graph->tree->edges[i];
        struct call_row row = {
            .subject = subject, .calls = edge->calls, .inclusive = edge->inclusive};
        if (&functions[edge->callee] == subject) {
            row.relation = RELATION_CALLER;
            row.function = &functions[edge->caller];
            g_array_append_val(found, row);
        }
        if (&functions[edge->caller] == subject) {
            row.relation = RELATION_CALLEE;
            row.function = &functions[edge->callee];
            g_array_append_val(found, row);
        }
    }
    g_array_sort(found, compare_rows);
    g_array_append_vals(rows, found->data, found->len);
}

static bool refuse_name(const struct call_graph *graph, struct profile *profile,
                        struct error *error)
{
    g_autofree char *host = inlined_host(profile, graph->name);
    if (host) {
        error_set(error, "%s ran only inlined, so it has no calls", graph->name);
        return error_advise(error, "name %s, which holds it, or see `takt report --by inline`",
                            host);
    }
    struct nearest nearest = {.typed = graph->name};
    for (size_t i = 0; i < graph->functions->count; i++)
        nearest_offer(&nearest, graph->functions->rows[i].name);
    error_set(error, "the profile has no function named %s", graph->name);
    if (nearest.best)
        return error_advise(error, "did you mean %s?", nearest.best);
    return error_advise(error, "it may have been inlined; `takt calls --top all` lists what ran");
}

static bool list_rows(struct call_graph *graph, struct profile *profile, struct error *error)
{
    if (graph->tree->is_flat) {
        error_set(error, "the profile holds no calls");
        return error_advise(error, "record it again with `takt run`, without --no-calls");
    }
    g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(struct call_row));
    for (size_t i = 0; i < graph->functions->count; i++) {
        if (is_meant(graph->name, &graph->functions->rows[i])) {
            struct call_row row = function_row(graph, i);
            g_array_append_val(subjects, row);
        }
    }
    if (graph->name && !subjects->len)
        return refuse_name(graph, profile, error);
    g_array_sort(subjects, compare_rows);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct call_row));
    for (unsigned i = 0; i < subjects->len; i++) {
        const struct call_row *row = &g_array_index(subjects, struct call_row, i);
        g_array_append_vals(rows, row, 1);
        if (graph->name)
            add_neighbours(graph, row->function, rows);
    }
    graph->rows = g_array_steal(rows, &graph->row_count);
    return true;
}

struct call_graph *call_graph_new(struct profile *profile, const char *name, struct error *error)
{
    struct call_graph *graph = g_new0(struct call_graph, 1);
    graph->run = profile_run(profile);
    graph->name = name;
    graph->functions = profile_read_rows(profile, 0, PROFILE_BY_FUNCTION, error);
    graph->tree = graph->functions ? call_tree_read(profile, 0, error) : NULL;
    if (!graph->tree || !list_rows(graph, profile, error))
        g_clear_pointer(&graph, call_graph_free);
    return graph;
}

void call_graph_free(struct call_graph *graph)
{
    g_free(graph->rows);
    call_tree_free(graph->tree);
    profile_rows_free(graph->functions);
    g_free(graph);
}
