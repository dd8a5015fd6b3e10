#include "views/render/calls.h"

#include "views/render/costs.h"
#include "views/render/report.h"
#include "views/render/units.h"

enum {
    SCHEMA_VERSION = 1,
    DEFAULT_TOP = 20,
};

struct view {
    const struct call_graph *graph;
    const struct report *heading; /* has no rows */
    GString *origin;
};

static void lay_out_figures(struct layout *layout, const struct view *view,
                            const struct call_row *row)
{
    enum metric lead = view->heading->lead;
    uint64_t amount = lead == METRIC_CYCLES ? row->inclusive.cycles : row->inclusive.instructions;
    bool is_function = row->relation == RELATION_FUNCTION;
    layout_show(layout, "inclusive", COLUMN_COUNT, cell_count(amount));
    layout_show(layout, "share", COLUMN_SHARE,
                cell_number((double)amount / (double)view->heading->cpu->totals.metrics[lead]));
    layout_show(layout, "self", COLUMN_COUNT,
                cell_if(is_function, cell_count(row->function->costs.metrics[lead])));
    layout_show(layout, "calls", COLUMN_COUNT, cell_count(row->calls));
}

static void put_grouped(struct layout *layout, const char *group, const char *key, bool is_known,
                        uint64_t count)
{
    layout_put(layout, (struct column){.key = key, .kind = COLUMN_COUNT, .group = group},
               cell_if(is_known, cell_count(count)));
}

static void lay_out_variation(struct layout *layout, const struct call_variation *variation)
{
    struct call_variation known = variation ? *variation : (struct call_variation){0};
    put_grouped(layout, "variation", "min", variation, known.min);
    put_grouped(layout, "variation", "median", variation, known.median);
    put_grouped(layout, "variation", "p99", variation, known.p99);
    put_grouped(layout, "variation", "max", variation, known.max);
    layout_put(layout, (struct column){.key = "exact", .kind = COLUMN_FLAG, .group = "variation"},
               cell_if(variation, cell_count(known.is_exact)));
    put_grouped(layout, "variation", "slowest_call", variation, known.slowest_call);
    put_grouped(layout, "variation", "slowest_start", variation, known.slowest_start);
    put_grouped(layout, "variation", "slowest_thread", variation, known.slowest_thread);
}

static void lay_out(struct layout *layout, const struct view *view, const struct call_row *row)
{
    static const char *const relations[] = {"function", "caller", "callee"};
    static const char *const phrases[] = {"", "called by", "calls"};
    bool has_cycles = view->heading->lead == METRIC_CYCLES;
    bool is_function = row->relation == RELATION_FUNCTION;
    const uint64_t *self = row->function->costs.metrics;
    lay_out_figures(layout, view, row);
    if (view->graph->name)
        layout_show(layout, "relation", COLUMN_TEXT, cell_text(phrases[row->relation]));
    layout_field(layout, "id", COLUMN_TEXT, cell_text(row->function->id));
    layout_put(layout, (struct column){.key = "name", .title = "function", .kind = COLUMN_NAME},
               cell_text(row->function->name));
    layout_show(layout, "where", COLUMN_NAME,
                cell_text(row->function->object ? brief_origin(row->function, view->origin) : ""));
    layout_origin(layout, row->function);
    layout_field(layout, "relation", COLUMN_TEXT, cell_text(relations[row->relation]));
    layout_field(layout, "of", COLUMN_TEXT, cell_if(!is_function, cell_text(row->subject->id)));
    layout_field(layout, "calls", COLUMN_COUNT, cell_count(row->calls));
    put_grouped(layout, "inclusive", "instructions", true, row->inclusive.instructions);
    put_grouped(layout, "inclusive", "cycles", has_cycles, row->inclusive.cycles);
    put_grouped(layout, "self", "instructions", is_function, self[METRIC_INSTRUCTIONS]);
    put_grouped(layout, "self", "cycles", is_function && has_cycles, self[METRIC_CYCLES]);
    lay_out_variation(layout, row->variation);
}

static void fill(void *context, size_t row, struct cell *cells)
{
    const struct view *view = context;
    lay_out(&(struct layout){.cells = cells}, view, &view->graph->rows[row]);
}

static json_t *document_of(const struct call_graph *graph)
{
    const struct profile_run *run = graph->run;
    json_t *document = json_pack("{si so sb so}", "schema_version", SCHEMA_VERSION, "function",
                                 json_text(graph->name), "apportioned", graph->tree->is_apportioned,
                                 "totals", json_metrics(&run->cpus->totals, run->modelled));
    json_object_update_new(document, json_run(run, run->cpus));
    return document;
}

static void print_rows(const struct output *output, const struct call_graph *graph,
                       const struct report *heading)
{
    g_autoptr(GString) origin = g_string_new(NULL);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    struct view view = {graph, heading, origin};
    lay_out(&(struct layout){.columns = columns}, &view,
            &(struct call_row){.function = &blank_row, .subject = &blank_row});
    struct table table = {
        .columns = (const struct column *)columns->data,
        .column_count = columns->len,
        .row_count = graph->row_count,
        .fill = fill,
        .context = &view,
        .default_top = graph->name ? 0 : DEFAULT_TOP,
        .is_indented = true,
    };
    table_print(&table, output, document_of(graph));
}

static void print_variation(const struct output *output, const struct call_row *row)
{
    const struct call_variation *spread = row->variation;
    output_line(output, STYLE_STRONG, "cycles of each call of %s (%s call%s)", row->function->name,
                units_exact(spread->calls).text, spread->calls == 1 ? "" : "s");
    output_line(output, STYLE_PLAIN, "  minimum %s; median %s; 99th percentile %s; maximum %s%s",
                units_exact(spread->min).text, units_exact(spread->median).text,
                units_exact(spread->p99).text, units_exact(spread->max).text,
                spread->is_exact ? "" : " (percentiles to 0.1%)");
    output_line(output, STYLE_PLAIN, "  the slowest was call %s, in thread %u",
                units_exact(spread->slowest_call).text, spread->slowest_thread);
    output_gap(output);
}

void render_calls(const struct output *output, const struct call_graph *graph)
{
    const struct profile_run *run = graph->run;
    struct report heading = {.run = run, .cpu = run->cpus, .lead = lead_metric(run->modelled)};
    render_headline(output, &heading);
    output_gap(output);
    print_rows(output, graph, &heading);
    output_gap(output);
    bool has_variation = false;
    for (size_t i = 0; i < graph->row_count; i++) {
        if (graph->rows[i].variation)
            print_variation(output, &graph->rows[i]);
        has_variation |= graph->rows[i].variation != NULL;
    }
    if (has_variation)
        output_line(output, STYLE_PLAIN,
                    "note: the maximum was observed in this run, and is not a worst-case bound");
    else if (graph->tree->is_apportioned)
        output_line(output, STYLE_PLAIN,
                    "note: the %s engine does not time calls, so each function's cycles are shared "
                    "among its callers by instructions",
                    run->engine);
    else if (graph->name && heading.lead == METRIC_CYCLES)
        output_line(output, STYLE_FAINT,
                    "note: `takt run --function NAME` also records the cycles of each call");
    render_caveats(output, &heading);
}
