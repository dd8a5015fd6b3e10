#include "profile/call_shares.h"

#include <glib.h>

static uint64_t share_of(struct call_cost whole, uint64_t instructions)
{
    __extension__ typedef unsigned __int128 wide;
    if (instructions >= whole.instructions)
        return whole.cycles;
    return (uint64_t)((wide)whole.cycles * instructions / whole.instructions);
}

void call_share_self(struct call_tree *tree, const struct profile_rows *functions)
{
    g_autofree struct call_cost *left = g_new0(struct call_cost, functions->count);
    for (size_t i = 0; i < functions->count; i++)
        left[i].cycles = functions->rows[i].costs.metrics[METRIC_CYCLES];
    for (size_t i = 0; i < tree->node_count; i++)
        left[tree->nodes[i].function].instructions += tree->nodes[i].self.instructions;
    for (size_t i = 0; i < tree->node_count; i++) {
        struct call_node *node = &tree->nodes[i];
        node->self.cycles = share_of(left[node->function], node->self.instructions);
        left[node->function].cycles -= node->self.cycles;
        left[node->function].instructions -= node->self.instructions;
    }
    /* A function that is only run into, in the middle of a block, has no node. */
    for (size_t i = 0; i < functions->count && tree->node_count; i++)
        tree->nodes[0].self.cycles += left[i].cycles;
}

static bool is_outermost(const struct call_tree *tree, const struct call_node *node)
{
    size_t at = node->parent;
    for (unsigned i = 0; i < CALL_MAX_DEPTH && at != CALL_NONE; i++, at = tree->nodes[at].parent)
        if (tree->nodes[at].function == node->function)
            return false;
    return true;
}

void call_share_inclusive(struct call_tree *tree)
{
    for (size_t i = 0; i < tree->node_count; i++)
        if (is_outermost(tree, &tree->nodes[i]))
            tree->totals[tree->nodes[i].function].inclusive.cycles +=
                tree->nodes[i].inclusive.cycles;
    for (size_t i = 0; i < tree->edge_count; i++) {
        struct call_edge *edge = &tree->edges[i];
        edge->inclusive.cycles =
            share_of(tree->totals[edge->callee].inclusive, edge->inclusive.instructions);
    }
}
