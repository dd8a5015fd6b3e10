#include "views/render/why.h"

#include "views/render/costs.h"
#include "views/render/text.h"
#include "views/render/timeline.h"
#include "views/render/units.h"

#include <inttypes.h>

enum {
    USUAL_STEPS = 200,
    PAGE_CYCLES = 60,
    PAGE_STEPS = 50,
    LEAD_CYCLES = 30, /* that a page shows before its first retirement */
    TICK_CYCLES = 20,
};

struct view {
    const struct why *why;
    const struct timeline_entry *timed;
    char address[24];
};

static void lay_out(struct layout *layout, struct view *view, const struct timeline_entry *timed,
                    const char *text)
{
    const struct timeline_step *step = &timed->step;
    snprintf(view->address, sizeof view->address, "0x%" PRIx64, step->address);
    layout_field(layout, "number", COLUMN_COUNT, cell_count(step->number));
    layout_field(layout, "id", COLUMN_TEXT, cell_text(timed->row->id));
    layout_field(layout, "function", COLUMN_NAME, cell_text(timed->row->function->name));
    layout_field(layout, "address", COLUMN_TEXT, cell_text(view->address));
    layout_origin(layout, timed->row);
    layout_field(layout, "text", COLUMN_TEXT, cell_text(text));
    layout_field(layout, "dispatch", COLUMN_COUNT, cell_count(step->dispatch));
    layout_field(layout, "ready", COLUMN_COUNT, cell_count(step->ready));
    layout_field(layout, "issue", COLUMN_COUNT, cell_count(step->issue));
    layout_field(layout, "done", COLUMN_COUNT, cell_count(step->done));
    layout_field(layout, "retire", COLUMN_COUNT, cell_count(step->retire));
}

static void fill(void *context, size_t row, struct cell *cells)
{
    struct view *view = context;
    const struct timeline_entry *timed = &view->timed[row];
    lay_out(&(struct layout){.cells = cells}, view, timed, row_text(&view->why->tools, timed->row));
}

static void print_step(FILE *file, const struct why *why, const struct timeline_entry *timed,
                       uint64_t first, unsigned width)
{
    const struct timeline_step *step = &timed->step;
    struct timeline_row row = {.dispatch = step->dispatch,
                               .ready = step->ready,
                               .issue = step->issue,
                               .done = step->done,
                               .retire = step->retire};
    fprintf(file, "%11" PRIu64 " %c", step->number, step->dispatch < first ? '<' : ' ');
    timeline_draw(file, &row, first, width);
    g_autofree char *place = why_place(timed->row);
    g_autofree char *printable = text_printable(place);
    fprintf(file, "  %-30s  %s\n", row_text(&why->tools, timed->row), printable);
}

/* In a full ROB an instruction waits for longer than a line is wide, so a page follows the
 * retirements. Returns how many steps it took. */
static size_t print_page(FILE *file, const struct why *why, const struct timeline_entry *timed,
                         size_t count)
{
    uint64_t retire = timed->step.retire;
    uint64_t first = MAX(timed->step.dispatch, retire - MIN(retire, LEAD_CYCLES));
    size_t taken = 1;
    for (; taken < MIN(count, PAGE_STEPS) && timed[taken].step.retire < first + PAGE_CYCLES;
         taken++)
        retire = MAX(retire, timed[taken].step.retire);
    unsigned width = (unsigned)(retire - first + 1);
    fprintf(file, "%11s  |%" PRIu64, "cycle", first);
    int written = snprintf(NULL, 0, "|%" PRIu64, first);
    for (unsigned cycle = TICK_CYCLES; cycle < width; cycle += TICK_CYCLES)
        written += fprintf(file, "%*s|+%u", MAX((int)cycle - written, 0), "", cycle);
    fputc('\n', file);
    for (size_t i = 0; i < taken; i++)
        print_step(file, why, &timed[i], first, width);
    return taken;
}

void render_why_timeline(const struct output *output, const struct why *why, const GArray *timeline)
{
    struct view view = {.why = why, .timed = (const struct timeline_entry *)timeline->data};
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
    lay_out(&(struct layout){.columns = columns}, &view,
            &(struct timeline_entry){.row = &blank_row}, NULL);
    struct table table = {.columns = (struct column *)columns->data,
                          .column_count = columns->len,
                          .row_count = timeline->len,
                          .fill = fill,
                          .context = &view,
                          .default_top = USUAL_STEPS};
    if (!output_is_text(output)) {
        table_print(&table, output, why_document(why, "timeline"));
        return;
    }
    output_line(output, STYLE_STRONG, "%s instructions of the run, on %s",
                units_exact(timeline->len).text, why->run->cpus[0].name);
    timeline_print_legend(output);
    output_line(output, STYLE_FAINT, "  < was dispatched before the cycles shown");
    size_t shown = table_rows_shown(&table, output);
    /* Each line starts with a number, so none can end the fence. */
    const char *fence = output->format == FORMAT_MARKDOWN ? "```\n" : "";
    fputs(fence, output->file);
    for (size_t done = 0; done < shown;) {
        fputc('\n', output->file);
        done += print_page(output->file, why, view.timed + done, shown - done);
    }
    fputs(fence, output->file);
    if (shown < timeline->len)
        output_line(output, STYLE_FAINT, "and %zu more; --top all shows them",
                    timeline->len - shown);
    why_print_warnings(output, why);
}
