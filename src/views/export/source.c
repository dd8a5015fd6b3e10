#include "views/export/source.h"

#include "views/render/report.h"
#include "views/render/text.h"

static void add_line(GPtrArray *lines, char *text)
{
    g_ptr_array_add(lines, text_printable(text));
    g_free(text);
}

void export_warn(struct export_source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line(source->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void export_warn_if_capped(struct export_source *source)
{
    if (source->tree->is_capped)
        export_warn(source, "the call tree is capped: " CUT_FRAME " marks the stacks with gaps");
}

/* Cycles are rounded once by call and once by instruction, so the two differ a little. Scales each
 * function's nodes to its row, so that a viewer shows the figures of `takt report`. */
static void reconcile_cycles(struct call_tree *tree, const struct profile_rows *functions)
{
    g_autofree struct call_cost *weights = g_new0(struct call_cost, functions->count);
    g_autofree uint64_t *left = g_new0(uint64_t, functions->count);
    for (size_t i = 0; i < tree->node_count; i++) {
        weights[tree->nodes[i].function].cycles += tree->nodes[i].self.cycles;
        weights[tree->nodes[i].function].instructions += tree->nodes[i].self.instructions;
    }
    for (size_t i = 0; i < functions->count; i++) {
        left[i] = functions->rows[i].costs.metrics[METRIC_CYCLES];
        if (left[i] && !weights[i].cycles && !weights[i].instructions)
            return; /* no node could take them, and the total matters more */
    }
    for (size_t i = 0; i < tree->node_count; i++) {
        struct call_node *node = &tree->nodes[i];
        struct call_cost *weight = &weights[node->function];
        uint64_t *whole = weight->cycles ? &weight->cycles : &weight->instructions;
        uint64_t part = weight->cycles ? node->self.cycles : node->self.instructions;
        node->self.cycles = node->inclusive.cycles =
            part ? (uint64_t)((unsigned __int128)left[node->function] * part / *whole) : 0;
        left[node->function] -= node->self.cycles;
        *whole -= part;
    }
    for (size_t i = tree->node_count; i-- > 0;)
        if (tree->nodes[i].parent != CALL_NONE)
            tree->nodes[tree->nodes[i].parent].inclusive.cycles += tree->nodes[i].inclusive.cycles;
}

static void describe(struct export_source *source)
{
    const struct profile_run *run = source->run;
    add_line(source->notes,
             source->lead == METRIC_CYCLES
                 ? g_strdup_printf("cycles are estimated for %s by takt's %s engine, without the "
                                   "kernel's",
                                   source->cpu->name, run->engine)
                 : g_strdup_printf("takt's %s engine estimates no cycles", run->engine));
    g_autofree char *selection = describe_selection(run);
    if (selection)
        add_line(source->notes, g_strdup_printf("the totals cover only %s", selection));
    for (const char *const *warning = run->warnings; *warning; warning++)
        export_warn(source, "%s%s", warning_prefix(run, warning), *warning);
    if (source->tree->is_flat)
        export_warn(source, "the profile holds no calls, so each function stands alone");
    if (source->tree->is_apportioned)
        export_warn(source,
                    "the %s engine times no calls, so a function's cycles are shared among its "
                    "callers by instructions",
                    run->engine);
}

struct export_source *export_source_new(struct profile *profile, struct error *error)
{
    struct export_source *source = g_new0(struct export_source, 1);
    source->profile = profile;
    source->run = profile_run(profile);
    source->cpu = &source->run->cpus[0];
    source->lead = lead_metric(source->run->modelled);
    source->notes = g_ptr_array_new_with_free_func(g_free);
    source->warnings = g_ptr_array_new_with_free_func(g_free);
    source->functions = profile_read_rows(profile, 0, PROFILE_BY_FUNCTION, error);
    source->tree = source->functions ? call_tree_read(profile, 0, error) : NULL;
    if (!source->tree) {
        export_source_free(source);
        return NULL;
    }
    reconcile_cycles(source->tree, source->functions);
    describe(source);
    return source;
}

void export_source_free(struct export_source *source)
{
    if (source->tree)
        call_tree_free(source->tree);
    profile_rows_free(source->functions);
    g_ptr_array_unref(source->notes);
    g_ptr_array_unref(source->warnings);
    g_free(source);
}
