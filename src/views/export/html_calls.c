/* Merges the call trees of all threads and both sides into that of the flame graph. */
#include "views/export/html_parts.h"

#include "profile/call_tree.h"
#include "views/render/json.h"
#include "views/render/units.h"

enum {
    MAX_FRAMES = 30000,
};

struct frame {
    struct frame *parent; /* NULL for the root, which stands for the whole run */
    size_t function;
    uint64_t costs[SIDE_COUNT];
    size_t position; /* on the page */
};

struct flame {
    GPtrArray *frames; /* parents first */
    GHashTable *known;
    bool is_flat, is_capped;
};

static guint hash_frame(const void *key)
{
    const struct frame *frame = key;
    return g_direct_hash(frame->parent) * 31 + (guint)frame->function;
}

static gboolean is_same_frame(const void *left, const void *right)
{
    const struct frame *a = left, *b = right;
    return a->parent == b->parent && a->function == b->function;
}

static struct frame *frame_at(struct flame *flame, struct frame *parent, size_t function)
{
    struct frame wanted = {.parent = parent, .function = function};
    struct frame *frame = g_hash_table_lookup(flame->known, &wanted);
    if (!frame) {
        frame = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(flame->known, frame);
        g_ptr_array_add(flame->frames, frame);
    }
    return frame;
}

static uint64_t lead_cost(struct call_cost cost, enum metric lead)
{
    return lead == METRIC_CYCLES ? cost.cycles : cost.instructions;
}

static void merge(struct flame *flame, const struct html_subject *subject, size_t side,
                  const struct call_tree *tree)
{
    const struct html_side *source = &subject->sides[side];
    struct frame *root = frame_at(flame, NULL, CALL_NONE);
    root->costs[side] = profile_run(source->profile)->cpus->totals.metrics[subject->lead];
    g_autofree struct frame **of_node = g_new(struct frame *, tree->node_count);
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct call_node *node = &tree->nodes[i];
        struct frame *parent = node->parent == CALL_NONE ? root : of_node[node->parent];
        of_node[i] = frame_at(flame, parent, source->function_of_row[node->function]);
        of_node[i]->costs[side] += lead_cost(node->inclusive, subject->lead);
    }
    flame->is_flat |= tree->is_flat;
    flame->is_capped |= tree->is_capped;
}

static uint64_t weight(const struct frame *frame)
{
    return MAX(frame->costs[SIDE_BASE], frame->costs[SIDE_NEW]);
}

static int heaviest_first(const void *a, const void *b)
{
    uint64_t first = weight(*(const struct frame *const *)a);
    uint64_t second = weight(*(const struct frame *const *)b);
    return (first < second) - (first > second);
}

/* No frame outweighs its parent and the sort is stable, so the heaviest frames form a tree, still
 * with its parents first. Each is [parent, function, cost on each side]. */
static json_t *list_frames(GPtrArray *frames, size_t side_count)
{
    g_ptr_array_sort(frames, heaviest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(frames->len, MAX_FRAMES); i++) {
        struct frame *frame = frames->pdata[i];
        frame->position = i;
        json_t *entry = frame->parent ? json_pack("[II]", (json_int_t)frame->parent->position,
                                                  (json_int_t)frame->function)
                                      : json_pack("[nn]");
        for (size_t side = 0; side < side_count; side++)
            json_array_append_new(entry, json_count(frame->costs[side], true));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *list_inclusive(const struct html_subject *subject, const struct call_tree *tree)
{
    json_t *list = json_array();
    for (size_t i = 0; i < subject->function_count; i++) {
        size_t row = subject->functions[i].origin - subject->sides[0].rows->rows;
        uint64_t cost = lead_cost(tree->totals[row].inclusive, subject->lead);
        json_array_append_new(list, json_count(cost, true));
    }
    return list;
}

static void add_omissions(json_t *data, const struct flame *flame, enum metric lead)
{
    if (flame->is_flat || flame->is_capped)
        json_object_set_new(
            data, "tree_doubt",
            json_string(flame->is_flat ? "A profile holds no calls, so its graph is flat."
                                       : "The recorded tree of calls reached its limit, so some "
                                         "frames hang from a more distant caller."));
    if (flame->frames->len > MAX_FRAMES)
        html_omit(data, "The narrowest %s frames, each of at most %s %s. Their callers count them.",
                  units_exact(flame->frames->len - MAX_FRAMES).text,
                  units_exact(weight(flame->frames->pdata[MAX_FRAMES])).text, metric_name(lead));
}

bool html_add_calls(json_t *data, const struct html_subject *subject, struct error *error)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_frame, is_same_frame);
    struct flame flame = {.frames = frames, .known = known};
    for (size_t side = 0; side < subject->side_count; side++) {
        struct call_tree *tree = call_tree_read(subject->sides[side].profile, 0, error);
        if (!tree)
            return false;
        merge(&flame, subject, side, tree);
        if (!subject->diff && !tree->is_flat)
            json_object_set_new(data, "inclusive", list_inclusive(subject, tree));
        call_tree_free(tree);
    }
    json_object_set_new(data, "tree", list_frames(frames, subject->side_count));
    add_omissions(data, &flame, subject->lead);
    return true;
}
