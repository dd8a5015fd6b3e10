/* Folded stacks: a line for each, as in "main;sort;partition 1200". */
#include "views/export/source.h"

#include "views/render/text.h"

#include <inttypes.h>
#include <string.h>

/* Each line repeats its callers' names, so a large tree of C++ names could take gigabytes. */
#define MAX_MEGABYTES 64
#define SMALL_FRAME "[small calls]"
#define INCOMPLETE_FRAME "[incomplete]"

struct stack {
    size_t length;  /* of its frames, in bytes */
    uint64_t small; /* the cost of its callees that get no lines */
};

struct folder {
    const struct export_source *source;
    GPtrArray *frames;    /* by function */
    struct stack *stacks; /* by node */
    uint64_t min;         /* a callee that costs less gets no lines */
};

static void spell_out(GString *frame, size_t at)
{
    char spelt[sizeof "\\x00"];
    snprintf(spelt, sizeof spelt, "\\x%02x", (unsigned char)frame->str[at]);
    g_string_insert(g_string_erase(frame, (gssize)at, 1), (gssize)at, spelt);
}

/* Readers split at ";", trim lines, skip comments, and take a last word of digits for a count. */
static char *frame_of(const char *name)
{
    g_autofree char *printable = text_printable(name);
    GString *frame = g_string_new(printable);
    g_string_replace(frame, ";", "\\x3b", 0);
    const char *space = strrchr(frame->str, ' ');
    if (space && space[1 + strspn(space + 1, G_CSET_DIGITS ".")] == '\0')
        spell_out(frame, (size_t)(space - frame->str));
    if (frame->str[0] == ' ' || frame->str[0] == '#')
        spell_out(frame, 0);
    return g_string_free(frame, false);
}

static bool is_kept(const struct folder *folder, const struct call_node *node)
{
    return node->parent == CALL_NONE || export_lead(folder->source, node->inclusive) >= folder->min;
}

/* Returns about how many bytes the lines would take. */
static uint64_t plan(struct folder *folder)
{
    const struct call_tree *tree = folder->source->tree;
    uint64_t size = 0;
    for (size_t i = 0; i < tree->node_count; i++) {
        const struct call_node *node = &tree->nodes[i];
        size_t length = strlen(folder->frames->pdata[node->function]) + 1 +
                        (node->is_cut ? sizeof CUT_FRAME : 0) +
                        (node->parent == CALL_NONE ? 0 : folder->stacks[node->parent].length);
        folder->stacks[i] = (struct stack){.length = length};
        if (is_kept(folder, node)) {
            size += length;
        } else if (is_kept(folder, &tree->nodes[node->parent])) {
            struct stack *parent = &folder->stacks[node->parent];
            size += parent->small ? 0 : parent->length;
            parent->small += export_lead(folder->source, node->inclusive);
        }
    }
    return size;
}

static void put_line(FILE *out, const struct folder *folder, size_t leaf, const char *suffix,
                     uint64_t cost)
{
    if (cost == 0)
        return;
    const struct call_node *nodes = folder->source->tree->nodes;
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (size_t at = leaf; at != CALL_NONE; at = nodes[at].parent) {
        g_ptr_array_add(frames, folder->frames->pdata[nodes[at].function]);
        if (nodes[at].is_cut)
            g_ptr_array_add(frames, CUT_FRAME);
    }
    if (!folder->source->run->complete) /* the format has no other place to say so */
        g_ptr_array_add(frames, INCOMPLETE_FRAME);
    for (guint i = frames->len; i-- > 0;) {
        fputs(frames->pdata[i], out);
        fputs(i ? ";" : suffix, out);
    }
    fprintf(out, " %" PRIu64 "\n", cost);
}

bool export_folded(FILE *out, struct export_source *source, struct error *error)
{
    (void)error;
    const struct call_tree *tree = source->tree;
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < source->functions->count; i++)
        g_ptr_array_add(frames, frame_of(source->functions->rows[i].name));
    g_autofree struct stack *stacks = g_new0(struct stack, tree->node_count);
    struct folder folder = {source, frames, stacks, 0};
    while (plan(&folder) > (uint64_t)MAX_MEGABYTES << 20 && folder.min < UINT64_MAX / 2)
        folder.min = MAX(2, folder.min * 2);

    export_warn_if_capped(source);
    if (folder.min)
        export_warn(source,
                    "to stay near %d MB, stacks of under %" PRIu64 " %s are merged as " SMALL_FRAME
                    "; --to pprof keeps them",
                    MAX_MEGABYTES, folder.min, metric_name(source->lead));
    for (size_t i = 0; i < tree->node_count; i++) {
        if (!is_kept(&folder, &tree->nodes[i]))
            continue;
        put_line(out, &folder, i, "", export_lead(source, tree->nodes[i].self));
        put_line(out, &folder, i, ";" SMALL_FRAME, stacks[i].small);
    }
    return true;
}
