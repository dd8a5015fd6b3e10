#include "views/export/recursion.h"

static bool is_outermost(const struct call_tree *tree, const struct call_node *node)
{
    for (size_t at = node->parent; at != CALL_NONE; at = tree->nodes[at].parent)
        if (tree->nodes[at].function == node->function)
            return false;
    return true;
}

static void *edge_key(const struct call_tree *tree, size_t caller, size_t callee)
{
    return GSIZE_TO_POINTER(caller * tree->function_count + callee);
}

/* By edge, as far as the tree knows: it may be capped. */
static struct call_cost *read_from_nodes(const struct call_tree *tree)
{
    struct call_cost *costs = g_new0(struct call_cost, tree->edge_count);
    g_autoptr(GHashTable) by_edge = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < tree->edge_count; i++)
        g_hash_table_insert(by_edge, edge_key(tree, tree->edges[i].caller, tree->edges[i].callee),
                            &costs[i]);
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct call_node *node = &tree->nodes[i];
        if (node->parent == CALL_NONE || node->is_cut || !is_outermost(tree, node))
            continue;
        struct call_cost *cost = g_hash_table_lookup(
            by_edge, edge_key(tree, tree->nodes[node->parent].function, node->function));
        if (cost) {
            cost->instructions += node->inclusive.instructions;
            cost->cycles += node->inclusive.cycles;
        }
    }
    return costs;
}

static void raise_towards(uint64_t *cost, uint64_t goal, uint64_t *left)
{
    uint64_t step = MIN(goal - *cost, *left);
    *cost += step;
    *left -= step;
}

/* Each function's exact inclusive cost goes to the edges that lead to it: first as the nodes say,
 * and the rest to any that has room. Without recursion, that fills them all. */
struct call_cost *outermost_call_costs(const struct call_tree *tree)
{
    struct call_cost *costs = g_new0(struct call_cost, tree->edge_count);
    g_autofree struct call_cost *known = read_from_nodes(tree);
    g_autofree struct call_total *left =
        g_memdup2(tree->totals, tree->function_count * sizeof *tree->totals);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < tree->edge_count; i++) {
            const struct call_edge *edge = &tree->edges[i];
            if (edge->caller == edge->callee)
                continue;
            struct call_cost goal = edge->inclusive, *rest = &left[edge->callee].inclusive;
            if (pass == 0) {
                goal.instructions = MIN(goal.instructions, known[i].instructions);
                goal.cycles = MIN(goal.cycles, known[i].cycles);
            }
            raise_towards(&costs[i].instructions, goal.instructions, &rest->instructions);
            raise_towards(&costs[i].cycles, goal.cycles, &rest->cycles);
        }
    }
    return costs;
}
