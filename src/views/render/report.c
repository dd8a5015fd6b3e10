#include "views/render/report.h"

#include "views/analysis/inline_rows.h"
#include "views/render/costs.h"
#include "views/render/kernel.h"
#include "views/render/side_by_side.h"
#include "views/render/text.h"
#include "views/render/units.h"

#include <inttypes.h>

enum {
    SCHEMA_VERSION = 1,
    DEFAULT_TOP = 20,
};

struct view {
    const struct report *report;
    GString *origin;
    char address[sizeof "0x" + 16];
};

static bool has_stalls(const struct report *report)
{
    return report->lead == METRIC_CYCLES && report->grouping != REPORT_BY_THREAD &&
           report->grouping != REPORT_BY_PROCESS;
}

const char *main_cause(const struct costs *costs)
{
    enum stall ranked[STALL_COUNT];
    return rank_stalls(costs->stalls, ranked) ? stall_name(ranked[0]) : NULL;
}

static void lay_out_figures(struct layout *layout, const struct report *report,
                            const struct costs *costs)
{
    uint64_t cost = costs->metrics[report->lead];
    uint64_t total = report->cpu->totals.metrics[report->lead];
    layout_show(layout, metric_name(report->lead), COLUMN_COUNT, cell_count(cost));
    layout_show(layout, "share", COLUMN_SHARE, cell_number((double)cost / (double)MAX(total, 1)));
    if (report->lead != METRIC_CYCLES)
        return;
    bool is_one_instruction = report->grouping == REPORT_BY_INSTRUCTION;
    layout_show(layout, is_one_instruction ? "executed" : "instructions", COLUMN_COUNT,
                cell_count(costs->metrics[METRIC_INSTRUCTIONS]));
    if (!is_one_instruction)
        layout_show(layout, "IPC", COLUMN_NUMBER, cell_number(instructions_per_cycle(costs)));
    if (has_stalls(report))
        layout_show(layout, "mostly", COLUMN_TEXT, cell_text(main_cause(costs)));
}

static void lay_out_instruction(struct layout *layout, struct view *view,
                                const struct profile_row *row)
{
    snprintf(view->address, sizeof view->address, "0x%" PRIx64, row->address);
    layout_field(layout, "address", COLUMN_TEXT, cell_text(view->address));
    layout_field(layout, "function", COLUMN_TEXT, cell_text(row->function->name));
    layout_put(layout, (struct column){.key = "text", .title = "code", .kind = COLUMN_NAME},
               cell_text(report_disassemble(view->report, row)));
    layout_show(layout, "where", COLUMN_NAME, cell_text(brief_origin(row, view->origin)));
}

static void lay_out_ending(struct layout *layout, struct ending ending)
{
    layout_put(layout,
               (struct column){.key = "exit_status", .title = "status", .kind = COLUMN_COUNT},
               cell_if(ending.kind == ENDING_EXIT, cell_count(ending.number)));
    layout_put(layout, (struct column){.key = "signal", .title = "signal", .kind = COLUMN_COUNT},
               cell_if(ending.kind == ENDING_SIGNAL, cell_count(ending.number)));
}

static void lay_out_grouping(struct layout *layout, struct view *view,
                             const struct profile_row *row)
{
    switch (view->report->grouping) {
    case REPORT_BY_FUNCTION:
        layout_field(layout, "bytes", COLUMN_COUNT,
                     cell_if(row->function->bytes > 0, cell_count(row->function->bytes)));
        layout_show(layout, "where", COLUMN_NAME, cell_text(brief_origin(row, view->origin)));
        break;
    case REPORT_BY_LINE:
        layout_put(layout,
                   (struct column){.key = "function", .title = "function", .kind = COLUMN_NAME},
                   cell_text(row->function->name));
        break;
    case REPORT_BY_INLINE:
        layout_field(layout, "function", COLUMN_TEXT, cell_text(row->function->name));
        layout_field(layout, "inlined", COLUMN_FLAG, cell_count(inline_row_is_inlined(row)));
        layout_show(layout, "inlined into", COLUMN_NAME,
                    cell_if(inline_row_is_inlined(row), cell_text(row->function->name)));
        layout_show(layout, "where", COLUMN_NAME, cell_text(brief_origin(row, view->origin)));
        break;
    case REPORT_BY_OBJECT:
        layout_put(layout, (struct column){.key = "path", .title = "path", .kind = COLUMN_NAME},
                   cell_text(row->object->path));
        layout_field(layout, "build_id", COLUMN_TEXT, cell_text(row->object->build_id));
        break;
    case REPORT_BY_THREAD:
    case REPORT_BY_PROCESS:
        layout_field(layout, "process", COLUMN_COUNT, cell_count(row->process));
        layout_field(layout, "parent", COLUMN_COUNT,
                     cell_if(row->process && row->owner.command, cell_count(row->owner.parent)));
        layout_put(layout,
                   (struct column){.key = "command", .title = "command", .kind = COLUMN_NAME},
                   cell_text(row->owner.command));
        lay_out_ending(layout, row->owner.ending);
        break;
    case REPORT_BY_REGION:
        layout_put(layout,
                   (struct column){.key = "entries", .title = "entries", .kind = COLUMN_COUNT},
                   cell_count(row->entries));
        break;
    case REPORT_BY_INSTRUCTION:
        lay_out_instruction(layout, view, row);
        break;
    case REPORT_BY_SYSCALL:
        g_assert_not_reached();
    }
}

static void lay_out(struct layout *layout, struct view *view, const struct profile_row *row)
{
    const struct report *report = view->report;
    lay_out_figures(layout, report, &row->costs);
    layout_field(layout, "id", COLUMN_TEXT, cell_text(row->id));
    const char *title =
        report->grouping == REPORT_BY_INLINE ? "function" : report_grouping_names[report->grouping];
    layout_put(layout, (struct column){.key = "name", .title = title, .kind = COLUMN_NAME},
               cell_text(row->name));
    layout_origin(layout, row);
    lay_out_grouping(layout, view, row);
    layout_metrics(layout, NULL, &row->costs, report->run->modelled);
    layout_stalls(layout, &row->costs, has_stalls(report) ? report->run->modelled : 0);
}

static void fill(void *context, size_t row, struct cell *cells)
{
    struct view *view = context;
    lay_out(&(struct layout){.cells = cells}, view, view->report->rows[row]);
}

static void print_rows(const struct output *output, const struct report *report, size_t count,
                       json_t *document)
{
    g_autoptr(GString) origin = g_string_new(NULL);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    struct view view = {.report = report, .origin = origin};
    lay_out(&(struct layout){.columns = columns}, &view, &blank_row);
    struct table table = {
        .columns = (const struct column *)columns->data,
        .column_count = columns->len,
        .row_count = count,
        .fill = fill,
        .context = &view,
        .default_top = DEFAULT_TOP,
        .is_indented = true,
    };
    table_print(&table, output, document);
}

void render_top_rows(const struct output *output, const struct report *report, size_t count)
{
    print_rows(output, report, MIN(count, report->row_count), NULL);
}

char *describe_concurrency(const struct profile_run *run, const struct profile_cpu *cpu)
{
    const uint64_t *totals = cpu->totals.metrics;
    if (!run->is_concurrent || !metric_set_has(run->modelled, METRIC_TIME))
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of CPU time", units_time(totals[METRIC_TIME]).text);
    if (totals[METRIC_SPIN_CYCLES])
        g_string_append_printf(
            text, " (%s of it spinning)",
            units_time(profile_nanoseconds(cpu, totals[METRIC_SPIN_CYCLES])).text);
    if (!metric_set_has(run->modelled, METRIC_ELAPSED))
        return g_string_free(g_string_append(text, "; the elapsed time is not known"), false);
    g_string_append_printf(text, ", %s elapsed ", units_time(totals[METRIC_ELAPSED]).text);
    if (run->cores)
        g_string_append_printf(text, "on %u core%s", run->cores, run->cores == 1 ? "" : "s");
    else
        g_string_append(text, "with a core for each thread");
    return g_string_free(text, false);
}

void render_headline(const struct output *output, const struct report *report)
{
    g_autofree char *command = text_command(report->run->command);
    g_autofree char *line = g_strdup_printf(
        "%s %s on %s: %s", units_count(report->cpu->totals.metrics[report->lead]).text,
        metric_name(report->lead), report->cpu->name, command);
    output_short_line(output, STYLE_STRONG, line);
    g_autofree char *times = describe_concurrency(report->run, report->cpu);
    if (times)
        output_line(output, STYLE_STRONG, "%s", times);
}

const char *warning_prefix(const struct profile_run *run, const char *const *warning)
{
    return !run->complete && warning == run->warnings ? "the profile is incomplete: " : "";
}

static void print_sampling(const struct output *output, const struct report *report)
{
    const struct sampling *sampling = &report->sampling;
    const uint64_t *totals = report->cpu->totals.metrics;
    output_line(output, STYLE_PLAIN,
                "note: sampled, with %s of the instructions timed: cycles are within %.2f%% (95%% "
                "confidence)",
                units_share((double)sampling->timed_instructions /
                            (double)MAX(1, totals[METRIC_INSTRUCTIONS]))
                    .text,
                100 * (double)sampling->margin / (double)MAX(1, totals[METRIC_CYCLES]));
    output_line(output, STYLE_FAINT,
                "note: misses and mispredicts are estimated too; the interval leaves out any bias "
                "from short warming");
}

void render_accuracy(const struct output *output, const struct profile_cpu *cpu)
{
    if (cpu->accuracy)
        output_line(output, STYLE_FAINT, "accuracy on %s: %s", cpu->name, cpu->accuracy);
}

void render_caveats(const struct output *output, const struct report *report)
{
    const struct profile_run *run = report->run;
    g_autofree char *selection = describe_selection(run);
    if (selection)
        output_line(output, STYLE_PLAIN, "note: the totals cover only %s", selection);
    g_autofree char *hidden = g_strjoinv(" ", (char **)run->hidden_features);
    if (hidden[0])
        output_line(output, STYLE_PLAIN,
                    "note: hidden from the program, as they cannot run here: %s", hidden);
    if (report->grouping == REPORT_BY_REGION)
        output_line(output, STYLE_FAINT,
                    "note: a region includes what it calls, and the regions inside it");
    else if (run->region_count)
        output_line(output, STYLE_FAINT,
                    "note: `takt report --by region` shows the %zu region%s that ran",
                    run->region_count, run->region_count == 1 ? "" : "s");
    if (report->lead != METRIC_CYCLES)
        output_line(output, STYLE_FAINT, "note: the %s engine estimates no cycles", run->engine);
    else if (!metric_set_has(run->modelled, METRIC_MISPREDICTS))
        output_line(output, STYLE_PLAIN,
                    "note: the %s engine leaves out mispredicts and cache misses", run->engine);
    if (report->sampling.windows)
        print_sampling(output, report);
    if (report->thread_count > 1)
        output_line(
            output, STYLE_PLAIN, "note: the longest of %zu threads takes %s of the %s %s",
            report->thread_count, units_count(report->longest_thread.metrics[report->lead]).text,
            units_count(report->cpu->totals.metrics[report->lead]).text, metric_name(report->lead));
    render_kernel_note(output, report);
    if (run->exit_status != 0)
        output_line(output, STYLE_PLAIN, "note: the program's exit status was %d",
                    run->exit_status);
    for (const char *const *warning = run->warnings; *warning; warning++)
        output_line(output, STYLE_WARNING, "warning: %s%s", warning_prefix(run, warning), *warning);
}

static json_t *document_of(const struct report *report)
{
    json_t *document = json_pack("{si ss so}", "schema_version", SCHEMA_VERSION, "by",
                                 report_grouping_names[report->grouping], "totals",
                                 json_metrics(&report->cpu->totals, report->run->modelled));
    json_object_set_new(document, "threads", json_integer((json_int_t)report->thread_count));
    json_object_set_new(document, "longest_thread",
                        json_metrics(&report->longest_thread, report->run->modelled));
    json_object_update_new(document, json_run(report->run, report->cpu));
    if (report->run->selected_regions[0])
        json_object_set_new(json_object_get(document, "selection"), "regions",
                            json_texts(report->run->selected_regions));
    json_object_set_new(document, "cpus", json_cpus(report->run));
    json_object_set_new(document, "sampling", json_sampling(&report->sampling, report->cpu));
    return document;
}

void render_report(const struct output *output, const struct report *report)
{
    render_headline(output, report);
    output_gap(output);
    if (report->grouping == REPORT_BY_SYSCALL)
        render_kernel_rows(output, report, document_of(report));
    else
        print_rows(output, report, report->row_count, document_of(report));
    output_gap(output);
    render_accuracy(output, report->cpu);
    render_caveats(output, report);
}
