#include "views/render/values.h"

#include "base/texts.h"
#include "views/render/costs.h"
#include "views/render/report.h"
#include "views/render/units.h"
#include "views/render/value_text.h"
#include "views/render/values_json.h"

#include <inttypes.h>

enum {
    DEFAULT_TOP = 20,
    DEFAULT_LISTED = 100,
    TOP_LINES = 5,
    TOP_VALUES = 3,
    MAX_TEXTS = 8, /* in a row */
};

struct view {
    const struct values_report *values;
    void (*lay_out)(struct layout *layout, struct view *view, size_t row);
    GString *texts[MAX_TEXTS];
    unsigned used;
};

static GString *scratch(struct view *view)
{
    return g_string_truncate(view->texts[view->used++], 0);
}

static void put(struct layout *layout, const char *name, enum column_kind kind, struct cell cell)
{
    layout_put(layout, (struct column){.key = name, .title = name, .kind = kind}, cell);
}

static const char *describe_top(struct view *view, const struct instruction_values *one)
{
    GString *text = scratch(view), *value = scratch(view);
    size_t shown = one->type.lane_bytes < one->type.bytes ? 1 : TOP_VALUES;
    for (size_t i = 0; i < MIN(shown, values_top_count(one)); i++) {
        struct frequent_value frequent = values_top_at(one, i);
        if (!values_stand_out(one, frequent.count))
            return i ? text->str : "none stands out";
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               value_shown(value, one->type, frequent.value));
        if (!values_are_constant(one))
            g_string_append_printf(text, " (%s%s)", units_count(frequent.count).text,
                                   one->is_capped ? "+" : "");
    }
    return text->str;
}

static void lay_out_code(struct layout *layout, struct view *view, const struct profile_row *row)
{
    GString *address = scratch(view);
    g_string_printf(address, "0x%" PRIx64, row->address);
    put(layout, "id", COLUMN_TEXT, cell_text(row->id));
    layout_field(layout, "address", COLUMN_TEXT, cell_text(address->str));
    layout_field(layout, "function", COLUMN_TEXT, cell_text(row->function->name));
    layout_origin(layout, row);
    layout_show(layout, "where", COLUMN_NAME, cell_text(brief_origin(row, scratch(view))));
    layout_put(layout, (struct column){.key = "text", .title = "code", .kind = COLUMN_NAME},
               cell_text(report_disassemble(view->values->report, row)));
}

/* Stands in for an instruction while the columns are collected. */
static const struct instruction_values *blank_values(void)
{
    static uint8_t zeros[16];
    static GByteArray top = {zeros, sizeof zeros};
    static const struct instruction_values blank = {
        .row = &blank_row, .type = {.bytes = 1, .lane_bytes = 1}, .top = &top};
    return &blank;
}

static void lay_out_instruction(struct layout *layout, struct view *view, size_t row)
{
    const struct instruction_values *one =
        layout->cells ? view->values->chosen->pdata[row] : blank_values();
    struct frequent_value top = values_top_at(one, 0);
    GString *distinct = scratch(view);
    g_string_printf(distinct, "%s%s", one->is_capped ? "over " : "",
                    units_count(one->distinct - one->is_capped).text);
    lay_out_code(layout, view, one->row);
    put(layout, "executions", COLUMN_COUNT, cell_count(one->executions));
    layout_field(layout, "distinct", COLUMN_COUNT, cell_count(one->distinct));
    layout_show(layout, "distinct", COLUMN_TEXT,
                cell_text(values_are_constant(one) ? "constant" : distinct->str));
    layout_field(layout, "constant", COLUMN_FLAG, cell_count(values_are_constant(one)));
    layout_field(layout, "redundant", COLUMN_COUNT, cell_count(values_redundant(one)));
    layout_field(layout, "capped", COLUMN_FLAG, cell_count(one->is_capped));
    layout_field(layout, "type", COLUMN_TEXT, cell_text(value_type_name(scratch(view), one->type)));
    layout_field(layout, "top_value", COLUMN_TEXT,
                 cell_text(value_hex(scratch(view), one->type, top.value)));
    layout_field(layout, "top_count", COLUMN_COUNT, cell_count(top.count));
    layout_show(layout, "most often (times)", COLUMN_NAME, cell_text(describe_top(view, one)));
}

static void lay_out_line(struct layout *layout, struct view *view, size_t row)
{
    const struct redundant_line *line =
        &g_array_index(view->values->lines, struct redundant_line, row);
    put(layout, "redundant", COLUMN_COUNT, cell_count(line->redundant));
    put(layout, "of", COLUMN_COUNT, cell_count(line->executions));
    put(layout, "line", COLUMN_NAME, cell_text(brief_origin(line->row, scratch(view))));
    put(layout, "function", COLUMN_NAME, cell_text(line->row->function->name));
}

static bool lists_threads(const struct values_report *values)
{
    for (unsigned i = 0; values->listed && i < values->listed->len; i++)
        if (g_array_index(values->listed, struct listed_value, i).timed.thread)
            return true;
    return false;
}

static void lay_out_listed(struct layout *layout, struct view *view, size_t row)
{
    const struct values_report *values = view->values;
    struct listed_value listed = {blank_values(), {.value = blank_values()->top->data}};
    if (layout->cells)
        listed = g_array_index(values->listed, struct listed_value, row);
    bool has_cycle = values->summary.has_cycles;
    layout_field(layout, "cycle", COLUMN_COUNT, cell_if(has_cycle, cell_count(listed.timed.cycle)));
    if (has_cycle)
        layout_show(
            layout, "cycle", COLUMN_TEXT,
            cell_text(g_string_assign(scratch(view), units_exact(listed.timed.cycle).text)->str));
    layout_put(layout,
               (struct column){.key = "thread",
                               .title = !layout->cells && lists_threads(values) ? "thread" : NULL,
                               .kind = COLUMN_COUNT},
               cell_count(listed.timed.thread));
    if (!values->query.id)
        lay_out_code(layout, view, listed.of->row);
    struct value_type type = listed.of->type;
    layout_field(layout, "value", COLUMN_TEXT,
                 cell_text(value_hex(scratch(view), type, listed.timed.value)));
    layout_put(layout, (struct column){.key = "shown", .title = "value", .kind = COLUMN_TEXT},
               cell_text(value_shown(scratch(view), type, listed.timed.value)));
}

static void fill(void *context, size_t row, struct cell *cells)
{
    struct view *view = context;
    view->used = 0;
    view->lay_out(&(struct layout){.cells = cells}, view, row);
}

static void print_table(const struct output *output, struct view view, size_t rows,
                        size_t default_top)
{
    if (!rows && output_is_text(output))
        return;
    for (unsigned i = 0; i < MAX_TEXTS; i++)
        view.texts[i] = g_string_new(NULL);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    view.lay_out(&(struct layout){.columns = columns}, &view, 0);
    struct table table = {.columns = (const struct column *)columns->data,
                          .column_count = columns->len,
                          .row_count = rows,
                          .fill = fill,
                          .context = &view,
                          .default_top = default_top,
                          .is_indented = true};
    output_gap(output);
    table_print(&table, output, NULL);
    for (unsigned i = 0; i < MAX_TEXTS; i++)
        g_string_free(view.texts[i], true);
}

static void print_summary(const struct output *output, const struct values_report *values)
{
    output_line(output, STYLE_STRONG,
                "%s of %s results (%s) were redundant: their instruction never gave another",
                units_count(values->redundant).text, units_count(values->executions).text,
                units_share((double)values->redundant / (double)MAX(values->executions, 1)).text);
    if (output_is_text(output))
        print_table(output, (struct view){.values = values, .lay_out = lay_out_line},
                    values->lines->len, TOP_LINES);
    print_table(output, (struct view){.values = values, .lay_out = lay_out_instruction},
                values->chosen->len, DEFAULT_TOP);
}

static void print_list(const struct output *output, const struct values_report *values)
{
    struct figure count = units_exact(values->listed->len);
    const char *noun = values->listed->len == 1 ? "result" : "results";
    if (values->query.id) {
        const struct instruction_values *one = values->chosen->pdata[0];
        output_line(output, STYLE_STRONG, "%s %s of %s at %s", count.text, noun,
                    report_disassemble(values->report, one->row), one->row->name);
    } else {
        output_line(output, STYLE_STRONG, "%s %s in cycles %s to %s", count.text, noun,
                    units_exact(values->query.first_cycle).text,
                    units_exact(values->query.last_cycle).text);
    }
    print_table(output, (struct view){.values = values, .lay_out = lay_out_listed},
                values->listed->len, DEFAULT_LISTED);
}

GPtrArray *values_warnings(const struct values_report *values)
{
    const struct profile_run *run = values->report->run;
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    if (values->is_list_capped)
        texts_add(warnings,
                  "the list is capped: the run kept its first %s results, and few after them; "
                  "raise `run --max-sequence`, or narrow it with `run --function`",
                  units_exact(values->summary.max_sequence).text);
    if (values->capped && !values->listed)
        texts_add(warnings,
                  "distinct results are capped for %s of the instructions, whose counts are lower "
                  "bounds; raise `run --max-distinct` from %" PRIu64,
                  units_exact(values->capped).text, values->summary.max_distinct);
    for (const char *const *warning = run->warnings; *warning; warning++)
        g_ptr_array_add(warnings, g_strconcat(warning_prefix(run, warning), *warning, NULL));
    return warnings;
}

void render_values(const struct output *output, const struct values_report *values)
{
    if (output->format == FORMAT_JSON) {
        render_values_json(output, values);
        return;
    }
    if (values->listed)
        print_list(output, values);
    else
        print_summary(output, values);
    g_autoptr(GPtrArray) warnings = values_warnings(values);
    g_autofree char *selection = describe_selection(values->report->run);
    bool has_zeroing = values->zeroing && !values->listed && output_is_text(output);
    if (selection || has_zeroing || warnings->len)
        output_gap(output);
    if (has_zeroing)
        output_line(output, STYLE_PLAIN,
                    "note: the ranking of lines leaves out %s redundant results of zeroing idioms, "
                    "such as xor of a register with itself",
                    units_count(values->zeroing).text);
    if (selection)
        output_line(output, STYLE_PLAIN, "note: the results cover only %s", selection);
    for (unsigned i = 0; i < warnings->len; i++)
        output_line(output, STYLE_WARNING, "warning: %s", (const char *)warnings->pdata[i]);
}
