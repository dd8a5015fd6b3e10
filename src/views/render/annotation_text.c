#include "views/render/annotation_listing.h"

#include "symbols/names.h"
#include "views/analysis/report.h"
#include "views/render/costs.h"
#include "views/render/layout.h"
#include "views/render/report.h"
#include "views/render/text.h"
#include "views/render/units.h"

#include <inttypes.h>
#include <string.h>

enum {
    TAB_WIDTH = 4,
    MIN_CODE_WIDTH = 30,
};

enum {
    FIGURE_CYCLES,
    FIGURE_SHARE,
    FIGURE_EXECUTED,
    FIGURE_CAUSE,
    FIGURE_FIRST_EVENT,
    MAX_FIGURES = FIGURE_FIRST_EVENT + METRIC_COUNT
};

/* A line as it is printed. */
struct printed {
    struct figure figures[MAX_FIGURES];
    char *code;
    enum style style;
    bool is_hot;
};

struct heading {
    const char *title;
    enum metric metric;
};

struct sheet {
    const struct listing *listing;
    const struct costs *totals;
    GArray *lines; /* of struct printed */
    struct heading columns[MAX_FIGURES];
    unsigned column_count;
};

/* A column is left out of a function in which its metric is 0. */
static bool has_column(const struct sheet *sheet, unsigned column)
{
    return sheet->totals->metrics[sheet->columns[column].metric] > 0;
}

static struct printed *add_line(struct sheet *sheet, enum style style, GString *code)
{
    struct printed printed = {.code = g_string_free(code, FALSE), .style = style};
    g_array_append_val(sheet->lines, printed);
    return &g_array_index(sheet->lines, struct printed, sheet->lines->len - 1);
}

static void set_figures(const struct sheet *sheet, struct printed *printed,
                        const struct annotated_line *line)
{
    static const double hot_share = 0.1;
    if (line->executions == 0)
        return;
    enum metric lead = lead_metric(sheet->listing->modelled);
    double share = (double)line->costs.metrics[lead] / (double)MAX(sheet->totals->metrics[lead], 1);
    const char *cause = main_cause(&line->costs);
    struct figure *figures = printed->figures;
    figures[FIGURE_CYCLES] = units_count(line->costs.metrics[METRIC_CYCLES]);
    figures[FIGURE_SHARE] = units_share(share);
    figures[FIGURE_EXECUTED] = units_count(line->executions);
    g_strlcpy(figures[FIGURE_CAUSE].text, cause ? cause : "", sizeof figures->text);
    for (unsigned column = FIGURE_FIRST_EVENT; column < sheet->column_count; column++)
        if (line->costs.metrics[sheet->columns[column].metric])
            figures[column] = units_count(line->costs.metrics[sheet->columns[column].metric]);
    printed->is_hot = share >= hot_share;
}

/* "inlined: mix, at a.c:11 in step, at a.c:18" */
static void add_chain(struct sheet *sheet, const struct inline_frame *innermost)
{
    GString *code = g_string_new(innermost ? "inlined: " : "not inlined");
    for (const struct inline_frame *frame = innermost; frame; frame = frame->caller) {
        g_autofree char *name = name_brief(frame->function->symbol);
        g_string_append_printf(code, "%s%s", frame == innermost ? "" : " in ", name);
        if (frame->call_file)
            g_string_append_printf(code, ", at %s:%u", path_last_part(frame->call_file),
                                   frame->call_line);
    }
    add_line(sheet, STYLE_FAINT, code);
}

static GString *source_code(const struct listing *listing, const struct annotated_line *line)
{
    GString *code = g_string_new(line->file ? NULL : "(no source line)");
    if (!line->file)
        return code;
    g_string_printf(code, "%s:%-4u ", path_last_part(line->file->path), line->line);
    const char *text = line->text ? line->text : "";
    /* Indentation says nothing once lines are out of their order. */
    if (listing->order == ANNOTATION_BY_ADDRESS)
        text += strspn(text, " \t");
    for (size_t start = code->len; *text; text++)
        if (*text == '\t')
            g_string_append_printf(code, "%*s", TAB_WIDTH - (int)((code->len - start) % TAB_WIDTH),
                                   "");
        else
            g_string_append_c(code, *text);
    g_strchomp(code->str);
    return code;
}

static GString *machine_code(const struct annotated_line *line)
{
    GString *code = g_string_new(NULL);
    g_string_printf(code, "    %" PRIx64 "  ", line->address);
    if (line->kind == ANNOTATED_GAP)
        g_string_append_printf(code, "(%" PRIu64 " byte%s not executed)", line->bytes,
                               line->bytes == 1 ? "" : "s");
    else
        g_string_append(code, line->text);
    if (line->target)
        g_string_append_printf(code, " <%s>", line->target);
    return code;
}

static void compose(struct sheet *sheet)
{
    static const enum style styles[] = {[ANNOTATED_SOURCE] = STYLE_STRONG,
                                        [ANNOTATED_INSTRUCTION] = STYLE_PLAIN,
                                        [ANNOTATED_GAP] = STYLE_FAINT};
    const struct listing *listing = sheet->listing;
    const struct inline_frame *frame = NULL;
    for (guint i = 0; i < listing->lines->len; i++) {
        const struct annotated_line *line = listing->lines->pdata[i];
        bool has_frame =
            line->kind == ANNOTATED_INSTRUCTION ||
            (line->kind == ANNOTATED_SOURCE && listing->order == ANNOTATION_BY_ADDRESS);
        if (has_frame && line->inlined != frame) {
            frame = line->inlined;
            add_chain(sheet, frame);
        }
        GString *code =
            line->kind == ANNOTATED_SOURCE ? source_code(listing, line) : machine_code(line);
        set_figures(sheet, add_line(sheet, styles[line->kind], code), line);
    }
}

static void print_text_line(const struct sheet *sheet, const struct output *output,
                            const struct printed *line, const int *widths)
{
    g_autoptr(GString) figures = g_string_new("  ");
    for (unsigned column = 0; column < sheet->column_count; column++)
        if (widths[column])
            g_string_append_printf(figures, "%*s  ",
                                   column == FIGURE_CAUSE ? -widths[column] : widths[column],
                                   line->figures[column].text);
    size_t room =
        output->width ? MAX(output->width, figures->len + MIN_CODE_WIDTH) - figures->len : SIZE_MAX;
    g_autofree char *whole = text_printable(line->code);
    g_autofree char *code = text_cut(whole, room);
    output_styled(output, line->is_hot ? STYLE_BAD : line->style, figures->str);
    output_styled(output, line->style, code);
    fputc('\n', output->file);
}

/* Hides columns of events, from the end of the table of metrics, until the code has room. */
static void fit_columns(const struct sheet *sheet, size_t room, int *widths)
{
    size_t needed = 2 + MIN_CODE_WIDTH;
    for (unsigned column = 0; column < sheet->column_count; column++)
        needed += widths[column] ? (size_t)widths[column] + 2 : 0;
    for (enum metric metric = METRIC_COUNT; metric-- > 0 && needed > room;) {
        for (unsigned column = FIGURE_FIRST_EVENT; column < sheet->column_count; column++) {
            if (sheet->columns[column].metric == metric && widths[column]) {
                needed -= (size_t)widths[column] + 2;
                widths[column] = 0;
            }
        }
    }
}

static void print_text(const struct sheet *sheet, const struct output *output)
{
    struct printed titles = {.code = (char *)"code", .style = STYLE_FAINT};
    int widths[MAX_FIGURES];
    for (unsigned column = 0; column < sheet->column_count; column++) {
        size_t width = g_strlcpy(titles.figures[column].text, sheet->columns[column].title,
                                 sizeof titles.figures->text);
        for (guint i = 0; i < sheet->lines->len; i++)
            width = MAX(
                width, strlen(g_array_index(sheet->lines, struct printed, i).figures[column].text));
        widths[column] = has_column(sheet, column) ? (int)width : 0;
    }
    if (output->width)
        fit_columns(sheet, output->width, widths);
    print_text_line(sheet, output, &titles, widths);
    for (guint i = 0; i < sheet->lines->len && !ferror(output->file); i++)
        print_text_line(sheet, output, &g_array_index(sheet->lines, struct printed, i), widths);
}

static void lay_out(struct layout *layout, const struct sheet *sheet, const struct printed *line)
{
    for (unsigned column = 0; column < sheet->column_count; column++)
        if (has_column(sheet, column))
            layout_show(layout, sheet->columns[column].title, COLUMN_TEXT,
                        cell_text(line->figures[column].text));
    layout_show(layout, "code", COLUMN_TEXT, cell_text(line->code));
}

static void fill(void *context, size_t row, struct cell *cells)
{
    const struct sheet *sheet = context;
    lay_out(&(struct layout){.cells = cells}, sheet,
            &g_array_index(sheet->lines, struct printed, row));
}

static void print_markdown(struct sheet *sheet, const struct output *output)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    lay_out(&(struct layout){.columns = columns}, sheet, &(struct printed){0});
    struct table table = {
        .columns = (const struct column *)columns->data,
        .column_count = columns->len,
        .row_count = sheet->lines->len,
        .fill = fill,
        .context = sheet,
    };
    table_print(&table, output, NULL);
}

void listing_print_text(const struct listing *listing, const struct output *output)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct printed));
    struct sheet sheet = {
        .listing = listing,
        .totals = &listing->annotation->function->costs,
        .lines = lines,
        .columns = {[FIGURE_CYCLES] = {"cycles", METRIC_CYCLES},
                    [FIGURE_SHARE] = {"share", METRIC_INSTRUCTIONS},
                    [FIGURE_EXECUTED] = {"executed", METRIC_INSTRUCTIONS},
                    [FIGURE_CAUSE] = {"mostly", METRIC_CYCLES}},
        .column_count = FIGURE_FIRST_EVENT,
    };
    enum metric events[METRIC_COUNT];
    for (size_t i = 0, count = list_events(listing->modelled, events); i < count; i++)
        sheet.columns[sheet.column_count++] =
            (struct heading){metric_heading(events[i]), events[i]};
    compose(&sheet);
    if (output->format == FORMAT_TEXT)
        print_text(&sheet, output);
    else
        print_markdown(&sheet, output);
    for (guint i = 0; i < lines->len; i++)
        g_free(g_array_index(lines, struct printed, i).code);
}
