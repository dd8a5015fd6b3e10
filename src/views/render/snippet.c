#include "views/render/snippet.h"

#include "views/render/table.h"
#include "views/render/text.h"
#include "views/render/units.h"

enum {
    MAX_NAME_WIDTH = 48
};

enum {
    NAME,
    SHORT_NAME,
    CYCLES,
    CHANGE,
    NANOSECONDS,
    INSTRUCTIONS,
    BYTES,
    BOTTLENECK,
    NOTE,
    SAME_CODE_AS,
    REMOVED,
    WARNINGS,
    ERROR,
    COLUMN_TOTAL
};

struct rows {
    const struct snippet_view *view;
    char *name, *text; /* of the row last asked for */
};

static char *short_name(const struct snippet *snippet)
{
    g_autofree char *line = g_strdelimit(g_strdup(snippet->name), "\n\t", ' ');
    g_autofree char *printable = text_printable(line);
    return text_cut(printable, MAX_NAME_WIDTH);
}

static char *note_on(const struct snippet *snippet)
{
    if (snippet->failure)
        return g_strdup("failed");
    if (snippet->is_removed)
        return g_strdup("removed by the compiler");
    if (!snippet->same_code_as)
        return NULL;
    g_autofree char *name = short_name(snippet->same_code_as);
    return g_strconcat("same code as ", name, NULL);
}

static char *join_warnings(const struct snippet *snippet)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < snippet->warnings->len; i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "", (char *)snippet->warnings->pdata[i]);
    return g_string_free(text, false);
}

static void fill_figures(const struct snippet_view *view, const struct snippet_outcome *outcome,
                         struct cell *cells)
{
    const struct steady_state *state = &outcome->state;
    if (outcome->snippet->failure)
        return;
    cells[CYCLES] = cell_number(state->cycles);
    cells[NANOSECONDS] = cell_number(state->cycles / view->clock_ghz);
    cells[INSTRUCTIONS] = cell_count(llround(state->executions));
    cells[BYTES] = cell_count(outcome->snippet->bytes->len);
    cells[BOTTLENECK] = cell_text(outcome->bottleneck);
}

static void fill_text(void *context, size_t row, struct cell *cells)
{
    struct rows *rows = context;
    const struct snippet_outcome *first = rows->view->outcomes, *outcome = first + row;
    g_free(rows->name);
    g_free(rows->text);
    cells[SHORT_NAME] = cell_text(rows->name = short_name(outcome->snippet));
    rows->text = note_on(outcome->snippet);
    cells[NOTE] = cell_text(rows->text ? rows->text : "");
    cells[CHANGE] = cell_if(row && !outcome->snippet->failure,
                            cell_number(outcome->state.cycles / first->state.cycles));
    fill_figures(rows->view, outcome, cells);
}

static void fill_for_csv(void *context, size_t row, struct cell *cells)
{
    struct rows *rows = context;
    const struct snippet_outcome *outcome = &rows->view->outcomes[row];
    const struct snippet *snippet = outcome->snippet;
    g_free(rows->text);
    cells[NAME] = cell_text(snippet->name);
    cells[SAME_CODE_AS] = cell_text(snippet->same_code_as ? snippet->same_code_as->name : NULL);
    cells[REMOVED] = cell_if(!snippet->failure, cell_count(snippet->is_removed));
    cells[WARNINGS] = cell_text(rows->text = join_warnings(snippet));
    cells[ERROR] = cell_text(snippet->failure ? snippet->failure->error.message : NULL);
    fill_figures(rows->view, outcome, cells);
}

static void print_table(const struct output *output, const struct snippet_view *view)
{
    bool has_notes = false;
    for (size_t i = 0; i < view->count; i++) {
        g_autofree char *note = note_on(view->outcomes[i].snippet);
        has_notes |= note != NULL;
    }
    const struct column columns[COLUMN_TOTAL] = {
        [NAME] = {"name", NULL, COLUMN_TEXT, NULL},
        [SHORT_NAME] = {NULL, "snippet", COLUMN_TEXT, NULL},
        [CYCLES] = {"cycles", "cycles", COLUMN_NUMBER, NULL},
        [CHANGE] = {NULL, "vs first", COLUMN_RATIO, NULL},
        [NANOSECONDS] = {"nanoseconds", "ns", COLUMN_NUMBER, NULL},
        [INSTRUCTIONS] = {"instructions", "instructions", COLUMN_COUNT, NULL},
        [BYTES] = {"bytes", "bytes", COLUMN_COUNT, NULL},
        [BOTTLENECK] = {"bottleneck", "bottleneck", COLUMN_TEXT, NULL},
        [NOTE] = {NULL, has_notes ? "note" : NULL, COLUMN_TEXT, NULL},
        [SAME_CODE_AS] = {"same_code_as", NULL, COLUMN_TEXT, NULL},
        [REMOVED] = {"removed", NULL, COLUMN_FLAG, NULL},
        [WARNINGS] = {"warnings", NULL, COLUMN_TEXT, NULL},
        [ERROR] = {"error", NULL, COLUMN_TEXT, NULL},
    };
    struct rows rows = {.view = view};
    struct table table = {.columns = columns,
                          .column_count = COLUMN_TOTAL,
                          .row_count = view->count,
                          .fill = output_is_text(output) ? fill_text : fill_for_csv,
                          .context = &rows,
                          .is_indented = true};
    table_print(&table, output, NULL);
    g_free(rows.name);
    g_free(rows.text);
}

static void print_answer(const struct output *output, const struct snippet_view *view)
{
    const struct snippet_outcome *outcome = view->outcomes;
    const struct snippet *snippet = outcome->snippet;
    const struct steady_state *state = &outcome->state;
    g_autofree char *name = short_name(snippet);
    output_line(output, STYLE_STRONG, "%s cycles%s on %s: %s", units_number(state->cycles).text,
                snippet->is_loop_body ? " an iteration" : "", view->set->cpu->name, name);
    uint64_t instructions = (uint64_t)llround(state->executions);
    output_line(output, STYLE_PLAIN, "  %s ns at %g GHz, %s instruction%s, %u byte%s",
                units_number(state->cycles / view->clock_ghz).text, view->clock_ghz,
                units_exact(instructions).text, instructions == 1 ? "" : "s", snippet->bytes->len,
                snippet->bytes->len == 1 ? "" : "s");
    if (snippet->code->len)
        output_line(output, STYLE_PLAIN, "  bottleneck: %s", outcome->bottleneck);
}

static void print_warnings(const struct output *output, const struct snippet_view *view,
                           size_t shown)
{
    if (view->set->cpu->caveat)
        output_line(output, STYLE_WARNING, "warning: %s", view->set->cpu->caveat);
    for (size_t i = 0; i < shown; i++) {
        const struct snippet *snippet = view->outcomes[i].snippet;
        g_autofree char *name = short_name(snippet);
        const char *subject = view->count > 1 ? name : "", *colon = view->count > 1 ? ": " : "";
        if (snippet->is_removed)
            output_line(output, STYLE_WARNING,
                        "warning: %s%sthe compiler removed it; assign its result to a --var",
                        subject, colon);
        for (unsigned j = 0; j < snippet->warnings->len; j++)
            output_line(output, STYLE_WARNING, "warning: %s%s%s", subject, colon,
                        (char *)snippet->warnings->pdata[j]);
    }
}

static void print_details(const struct output *output, const struct snippet_view *view,
                          const struct snippet_outcome *outcome)
{
    const struct snippet *snippet = outcome->snippet;
    if (snippet->failure || !snippet->code->len || !outcome->state.instructions ||
        snippet->same_code_as)
        return;
    output_gap(output);
    g_autofree char *name = short_name(snippet);
    if (view->count > 1)
        output_line(output, STYLE_STRONG, "%s", name);
    struct output whole = *output;
    whole.top = view->count > 1 ? 0 : output->top;
    render_snippet_code(&whole, view, outcome);
    if (view->has_timeline)
        render_snippet_timeline(output, view, outcome);
}

static void print_as_text(const struct output *output, const struct snippet_view *view)
{
    if (view->count > 1) {
        output_line(output, STYLE_STRONG, "cycles for each execution on %s, at %g GHz",
                    view->set->cpu->name, view->clock_ghz);
        print_table(output, view);
    } else if (view->outcomes->snippet->failure) {
        return;
    } else {
        print_answer(output, view);
    }
    size_t shown = output->top ? MIN(output->top, view->count) : view->count;
    print_warnings(output, view, shown);
    for (size_t i = 0; i < shown; i++)
        print_details(output, view, &view->outcomes[i]);
}

void render_snippets(const struct output *output, const struct snippet_view *view)
{
    if (output->format == FORMAT_JSON)
        render_snippets_json(output, view);
    else if (output->format == FORMAT_CSV)
        print_table(output, view);
    else
        print_as_text(output, view);
}
