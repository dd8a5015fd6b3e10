#include "views/render/why.h"

#include "views/analysis/report.h"
#include "views/render/costs.h"
#include "views/render/units.h"

#include <inttypes.h>
#include <string.h>

enum {
    WHY_VERSION = 1,
    USUAL_LOOPS = 5,
    WRAP_COLUMNS = 96,
};

json_t *why_document(const struct why *why, const char *kind)
{
    json_t *document = json_pack("{s:i, s:s}", "schema_version", WHY_VERSION, "kind", kind);
    json_object_update_new(document, json_run(why->run, &why->run->cpus[0]));
    json_object_set_new(document, "warnings",
                        json_texts((const char *const *)why->warnings->pdata));
    return document;
}

void why_print_warnings(const struct output *output, const struct why *why)
{
    g_autofree char *selection = describe_selection(why->run);
    if (selection || why->warnings->len > 1)
        output_gap(output);
    if (selection)
        output_line(output, STYLE_PLAIN, "note: the profile covers only %s", selection);
    for (char **warning = (char **)why->warnings->pdata; *warning; warning++)
        output_line(output, STYLE_WARNING, "warning: %s", *warning);
}

/* A loop, with all that is said of it. */
struct explained {
    const struct loop *loop;
    struct loop_limit limit;
    /* The lines are those in the file of its last instruction that has one, without code that was
     * inlined into the loop. */
    struct profile_row origin;
    unsigned last_line;
    char address[24];
    char *sentence, *ports, *culprits;
};

static void find_lines(struct explained *explained, const struct why *why)
{
    const GPtrArray *rows = explained->loop->rows;
    struct profile_row *origin = &explained->origin;
    *origin = *(const struct profile_row *)rows->pdata[0];
    origin->file = NULL;
    for (unsigned i = rows->len; i--;) {
        const struct profile_row *row = rows->pdata[i];
        if (!row->line || (origin->file && row->file != origin->file) ||
            inlines_at(why->inlines, row->object, row->address) != explained->loop->inlined)
            continue;
        origin->line = origin->file ? MIN(origin->line, row->line) : row->line;
        origin->file = row->file;
        explained->last_line = MAX(explained->last_line, row->line);
    }
}

static void explain(struct explained *explained, const struct why *why, const struct loop *loop)
{
    *explained = (struct explained){
        .loop = loop,
        .limit = loop_limit_find(&why->tools, loop, why->run->cpus, why->has_own_cpu)};
    const struct loop_limit *limit = &explained->limit;
    find_lines(explained, why);
    snprintf(explained->address, sizeof explained->address, "0x%" PRIx64,
             explained->origin.address);
    explained->sentence = why_sentence(why, loop, limit);
    explained->ports = limit->ports ? why_port_names(why, limit->ports) : NULL;
    GString *ids = g_string_new(NULL);
    for (unsigned i = 0; i < limit->culprits->len; i++)
        g_string_append_printf(ids, "%s%s", i ? " " : "",
                               ((const struct profile_row *)limit->culprits->pdata[i])->id);
    explained->culprits = g_string_free(ids, false);
}

static void forget(struct explained *explained)
{
    g_clear_pointer(&explained->limit.culprits, g_ptr_array_unref);
    g_free(explained->sentence);
    g_free(explained->ports);
    g_free(explained->culprits);
}

static double cycles_per_iteration(const struct loop *loop)
{
    return (double)loop->costs.metrics[METRIC_CYCLES] / (double)loop->iterations;
}

static double share_of(const struct why *why, uint64_t cycles)
{
    return (double)cycles / (double)why->run->cpus[0].totals.metrics[METRIC_CYCLES];
}

struct view {
    const struct why *why;
    const GArray *loops;
    struct explained explained;
};

static void lay_out(struct layout *layout, const struct view *view)
{
    const struct explained *explained = &view->explained;
    const struct loop *loop = explained->loop;
    layout_field(layout, "function", COLUMN_NAME, cell_text(explained->origin.function->name));
    layout_field(layout, "address", COLUMN_TEXT, cell_text(explained->address));
    layout_origin(layout, &explained->origin);
    layout_field(layout, "last_line", COLUMN_COUNT,
                 cell_if(explained->last_line, cell_count(explained->last_line)));
    layout_field(layout, "rounds", COLUMN_COUNT, cell_count(loop->iterations));
    layout_field(layout, "cycles_per_round", COLUMN_NUMBER,
                 cell_number(cycles_per_iteration(loop)));
    layout_field(layout, "share", COLUMN_SHARE,
                 cell_number(share_of(view->why, loop->costs.metrics[METRIC_CYCLES])));
    layout_field(layout, "bottleneck", COLUMN_TEXT,
                 cell_text(bottleneck_name(explained->limit.bottleneck)));
    layout_field(layout, "rehearsed", COLUMN_FLAG, cell_count(explained->limit.is_simulated));
    layout_field(layout, "culprits", COLUMN_TEXT, cell_text(explained->culprits));
    layout_field(layout, "ports", COLUMN_TEXT, cell_text(explained->ports));
    layout_field(layout, "explanation", COLUMN_TEXT, cell_text(explained->sentence));
    layout_field(layout, "has_calls", COLUMN_FLAG, cell_count(loop->has_calls));
    layout_field(layout, "has_inner_loops", COLUMN_FLAG, cell_count(loop->has_inner_loops));
    layout_metrics(layout, NULL, &loop->costs, view->why->run->modelled);
    layout_stalls(layout, &loop->costs, view->why->run->modelled);
    layout_field(layout, "inlined", COLUMN_NAME,
                 cell_text(loop->inlined ? loop->inlined->function->name : NULL));
}

static void fill(void *context, size_t row, struct cell *cells)
{
    struct view *view = context;
    forget(&view->explained);
    explain(&view->explained, view->why, &g_array_index(view->loops, struct loop, row));
    lay_out(&(struct layout){.cells = cells}, view);
}

static void print_data(const struct output *output, const struct why *why, const GArray *loops,
                       const GArray *kernel, const GArray *sharing)
{
    static const struct loop blank_loop = {.iterations = 1};
    struct view view = {why, loops, {.loop = &blank_loop, .origin = blank_row}};
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    lay_out(&(struct layout){.columns = columns}, &view);
    struct table table = {.columns = (struct column *)columns->data,
                          .column_count = columns->len,
                          .row_count = loops->len,
                          .fill = fill,
                          .context = &view};
    json_t *document = why_document(why, "loops");
    json_object_set_new(document, "kernel", why_json_kernel(why, kernel));
    json_object_set_new(document, "sharing", why_json_sharing(why, sharing));
    table_print(&table, output, document);
    forget(&view.explained);
}

void why_print_wrapped(const struct output *output, const char *text)
{
    size_t width = output->width > 20 ? MIN(output->width - 2, WRAP_COLUMNS) : WRAP_COLUMNS;
    while (output->format == FORMAT_TEXT && strlen(text) > width) {
        const char *space = memrchr(text, ' ', width + 1);
        if (!space)
            break;
        output_line(output, STYLE_PLAIN, "  %.*s", (int)(space - text), text);
        text = space + 1;
    }
    output_line(output, STYLE_PLAIN, "  %s", text);
}

/* The place of the outermost call tells the copies of an inlined loop apart. */
static void append_function(GString *title, const struct loop *loop, const char *host)
{
    const struct inline_frame *outermost = loop->inlined;
    while (outermost && outermost->caller)
        outermost = outermost->caller;
    if (outermost)
        g_string_append_printf(title, " in %s, inlined", loop->inlined->function->name);
    if (outermost && outermost->call_line)
        g_string_append_printf(title, " at line %u of %s", outermost->call_line, host);
    else
        g_string_append_printf(title, " in %s", host);
}

static void print_loop(const struct output *output, const struct why *why, const struct loop *loop)
{
    struct explained explained;
    explain(&explained, why, loop);
    g_autofree char *place = why_place(&explained.origin);
    g_autoptr(GString) title = g_string_new(place);
    if (explained.last_line > explained.origin.line)
        g_string_append_printf(title, "-%u", explained.last_line);
    if (explained.origin.file)
        append_function(title, loop, explained.origin.function->name);
    output_gap(output);
    output_line(output, STYLE_STRONG, "%s of the cycles: the loop at %s",
                units_share(share_of(why, loop->costs.metrics[METRIC_CYCLES])).text, title->str);
    output_line(
        output, STYLE_PLAIN, "  %s iteration%s of %s cycles and %s instructions%s%s",
        units_count(loop->iterations).text, loop->iterations == 1 ? "" : "s",
        units_number(cycles_per_iteration(loop)).text,
        units_number((double)loop->costs.metrics[METRIC_INSTRUCTIONS] / (double)loop->iterations)
            .text,
        loop->has_inner_loops ? ", besides its inner loops" : "",
        !loop->has_calls        ? ""
        : loop->has_inner_loops ? " and what it calls"
                                : ", besides what it calls");
    why_print_wrapped(output, explained.sentence);
    forget(&explained);
}

static uint64_t cycles_in_loops(const GArray *loops)
{
    uint64_t cycles = 0;
    for (unsigned i = 0; i < loops->len; i++)
        cycles += g_array_index(loops, struct loop, i).costs.metrics[METRIC_CYCLES];
    return cycles;
}

static void print_loops(const struct output *output, const struct why *why, const GArray *loops)
{
    const struct profile_cpu *cpu = &why->run->cpus[0];
    uint64_t cycles = cycles_in_loops(loops);
    if (loops->len)
        output_line(output, STYLE_STRONG, "%u loop%s %s of the %s cycles on %s", loops->len,
                    loops->len == 1 ? " takes" : "s take", units_share(share_of(why, cycles)).text,
                    units_count(cpu->totals.metrics[METRIC_CYCLES]).text, cpu->name);
    else
        output_line(output, STYLE_PLAIN,
                    "No loop takes 0.1%% of the cycles; `takt annotate` shows where they go.");
    size_t shown = table_rows_shown(
        &(struct table){.row_count = loops->len, .default_top = USUAL_LOOPS}, output);
    for (size_t i = 0; i < shown; i++)
        print_loop(output, why, &g_array_index(loops, struct loop, i));
    if (shown < loops->len) {
        output_gap(output);
        output_line(output, STYLE_FAINT, "and %zu more; --top all shows them", loops->len - shown);
    }
}

void render_why_loops(const struct output *output, const struct why *why, const GArray *loops,
                      const GArray *kernel, const GArray *sharing)
{
    if (!output_is_text(output)) {
        print_data(output, why, loops, kernel, sharing);
        return;
    }
    why_print_sharing(output, why, sharing);
    const struct kernel_finding *findings = (const struct kernel_finding *)kernel->data;
    uint64_t kernel_cycles = 0;
    for (unsigned i = 0; i < kernel->len; i++)
        kernel_cycles += findings[i].sum.cycles;
    bool loops_lead = cycles_in_loops(loops) >= kernel_cycles;
    if (loops_lead)
        print_loops(output, why, loops);
    for (unsigned i = 0; i < kernel->len; i++) {
        if (loops_lead)
            output_gap(output);
        why_print_kernel(output, why, &findings[i]);
        if (!loops_lead)
            output_gap(output);
    }
    if (!loops_lead)
        print_loops(output, why, loops);
    why_print_warnings(output, why);
}
