#include "views/analysis/loops.h"

#include "views/analysis/loop_nest.h"

#include <stdlib.h>
#include <string.h>

/* A node for each instruction, and a last one that all indirect jumps pass through. */
struct graph {
    const struct code_tools *tools;
    const struct profile_row *const *rows;
    unsigned count;
    struct flow_node *nodes;
};

static int by_address(const void *address, const void *row)
{
    uint64_t wanted = *(const uint64_t *)address;
    uint64_t own = (*(const struct profile_row *const *)row)->address;
    return (wanted > own) - (wanted < own);
}

static bool find_node(const struct graph *graph, uint64_t address, unsigned *node)
{
    const struct profile_row *const *found =
        bsearch(&address, graph->rows, graph->count, sizeof(void *), by_address);
    if (found)
        *node = (unsigned)(found - graph->rows);
    return found != NULL;
}

static bool find_target(const struct graph *graph, const struct profile_row *row, unsigned *node)
{
    /* On every architecture the target is printed last. */
    const char *last = strrchr(row_text(graph->tools, row), ' ');
    uint64_t target;
    return last && g_str_has_prefix(last, " 0x") &&
           g_ascii_string_to_unsigned(last + 3, 16, 0, G_MAXUINT64, &target, NULL) &&
           find_node(graph, target, node);
}

static void link_instruction(struct graph *graph, unsigned index, unsigned successors[2])
{
    const struct profile_row *row = graph->rows[index];
    /* A branch with a delay slot takes effect after that slot. */
    const struct profile_row *before = graph->rows[index ? index - 1 : 0];
    bool is_slot = before->address + before->code_size == row->address &&
                   row_decoded(graph->tools, before)->instruction.has_delay_slot;
    const struct profile_row *branch = is_slot ? before : row;
    const struct instruction *deciding = &row_decoded(graph->tools, branch)->instruction;
    enum flow flow = flow_of_block(deciding, !is_slot);
    uint64_t executions = row->costs.metrics[METRIC_INSTRUCTIONS];
    unsigned count = 0;
    if (flow == FLOW_CONDITIONAL || flow == FLOW_JUMP)
        count += find_target(graph, branch, &successors[count]);
    if (flow == FLOW_CONDITIONAL || flow == FLOW_NEXT || flow_is_call(flow) ||
        deciding->is_predicated)
        count += find_node(graph, row->address + row->code_size, &successors[count]);
    if (flow == FLOW_INDIRECT_JUMP) {
        successors[count++] = graph->count;
        graph->nodes[graph->count].executions += executions;
    }
    graph->nodes[index] = (struct flow_node){executions, successors, count};
}

/* A profile has no edges. Indirect jumps must lead to what ran more often than all that leads to it
 * directly, but for the function's entry. */
static void link_indirect_jumps(struct graph *graph, unsigned *successors)
{
    g_autofree uint64_t *inflows = g_new0(uint64_t, graph->count + 1);
    for (const struct flow_node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        for (unsigned edge = 0; edge < node->successor_count; edge++)
            inflows[node->successors[edge]] += node->executions;
    struct flow_node *hub = &graph->nodes[graph->count];
    hub->successors = successors;
    for (unsigned i = 1; i < graph->count; i++)
        if (graph->nodes[i].executions > inflows[i])
            successors[hub->successor_count++] = i;
}

static struct loop loop_of(const struct graph *graph, const struct nested_loop *nested)
{
    struct loop loop = {.rows = g_ptr_array_new(),
                        .iterations =
                            graph->nodes[g_array_index(nested->own, unsigned, 0)].executions};
    uint64_t calls = 0;
    for (unsigned i = 0; i < nested->own->len; i++) {
        unsigned node = g_array_index(nested->own, unsigned, i);
        if (node == graph->count)
            continue;
        const struct profile_row *row = graph->rows[node];
        g_ptr_array_add(loop.rows, (void *)row);
        costs_add(&loop.costs, &row->costs);
        if (flow_is_call(row_decoded(graph->tools, row)->instruction.flow))
            calls += graph->nodes[node].executions;
    }
    loop.has_inner_loops = nested->inner_executions > loop.iterations / 2;
    loop.has_calls = calls > loop.iterations / 2;
    return loop;
}

void loops_find(const struct code_tools *tools, const struct profile_row *const *rows,
                unsigned count, GArray *loops)
{
    g_autofree struct flow_node *nodes = g_new0(struct flow_node, count + 1);
    g_autofree unsigned *successors = g_new(unsigned, 3 * (size_t)count);
    struct graph graph = {tools, rows, count, nodes};
    for (unsigned i = 0; i < count; i++)
        link_instruction(&graph, i, &successors[2 * (size_t)i]);
    /* Code of unknown extent may be many functions, whose entries would pass for targets. */
    if (nodes[count].executions && rows[0]->function->bytes)
        link_indirect_jumps(&graph, &successors[2 * (size_t)count]);
    g_autoptr(GArray) nest = loop_nest_find(nodes, count + 1);
    for (unsigned i = 0; i < nest->len; i++) {
        struct loop loop = loop_of(&graph, &g_array_index(nest, struct nested_loop, i));
        if (loop.rows->len && loop.iterations)
            g_array_append_val(loops, loop);
        else
            g_ptr_array_unref(loop.rows);
    }
}
