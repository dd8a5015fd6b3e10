#include "views/render/annotation.h"

#include "views/analysis/inlined_code.h"
#include "views/render/annotation_listing.h"
#include "views/render/costs.h"
#include "views/render/report.h"
#include "views/render/units.h"

enum {
    SCHEMA_VERSION = 1,
    DEFAULT_TOP = 3,
    MAX_MISSING_NAMED = 3, /* in a function; a library's may draw on dozens of files */
};

struct page {
    struct output output; /* for all rows, as `top` counts functions */
    const struct annotation_choice *choice;
    struct annotation_style style;
    GPtrArray *warnings;
    bool has_listing, lacks_source;
};

static const char *side_name(const struct page *page, size_t side)
{
    if (page->choice->side_count == 1)
        return NULL;
    return side == SIDE_BASE ? "base" : "new";
}

/* Enough of a report for its headline and caveats. */
static struct report report_of(const struct page *page, size_t side)
{
    const struct profile_run *run = profile_run(page->choice->sides[side].profile);
    return (struct report){.run = run, .cpu = run->cpus, .lead = lead_metric(run->modelled)};
}

static void keep_warning(const struct page *page, char *warning)
{
    if (g_ptr_array_find_with_equal_func(page->warnings, warning, g_str_equal, NULL))
        g_free(warning);
    else
        g_ptr_array_add(page->warnings, warning);
}

static bool is_shown(const struct annotated_line *line, enum annotation_content content)
{
    if (content == CONTENT_ASSEMBLY)
        return line->kind != ANNOTATED_SOURCE;
    if (content == CONTENT_BOTH || line->kind == ANNOTATED_SOURCE)
        return true;
    return line->kind == ANNOTATED_INSTRUCTION &&
           !(line->file && source_file_line(line->file, line->line));
}

/* A source line is that of the instructions under it. */
static bool is_inlined_from(const struct annotation *annotation, size_t index, const char *name)
{
    const struct annotated_line *lines = annotation->lines;
    if (lines[index].kind != ANNOTATED_SOURCE)
        return frame_is_within(lines[index].inlined, name);
    for (size_t i = index + 1; i < annotation->line_count && lines[i].kind != ANNOTATED_SOURCE; i++)
        if (frame_is_within(lines[i].inlined, name))
            return true;
    return false;
}

static void print_title(const struct page *page, size_t side, const struct profile_row *row)
{
    struct report report = report_of(page, side);
    uint64_t cost = row->costs.metrics[report.lead];
    uint64_t total = report.cpu->totals.metrics[report.lead];
    const char *label = side_name(page, side);
    g_autoptr(GString) origin = g_string_new(NULL);
    output_gap(&page->output);
    output_line(&page->output, STYLE_STRONG, "%s%s%s (%s): %s %s, %s of the run",
                label ? label : "", label ? ": " : "", row->name, brief_origin(row, origin),
                units_count(cost).text, metric_name(report.lead),
                units_share((double)cost / (double)MAX(total, 1)).text);
}

static void print_problems(struct page *page, const struct annotation *annotation)
{
    if (annotation->file_count == 0)
        output_line(&page->output, STYLE_FAINT,
                    "note: no source, as this code has no line information; build it with -g");
    size_t missing = 0;
    for (size_t i = 0; i < annotation->file_count; i++) {
        const struct source_file *file = annotation->files[i];
        if (!file->problem)
            continue;
        page->lacks_source |= file->status > SOURCE_NEWER;
        if (page->output.format == FORMAT_CSV)
            keep_warning(page, g_strdup_printf("the source %s", file->problem));
        if (file->status != SOURCE_MISSING || ++missing <= MAX_MISSING_NAMED)
            output_line(&page->output, STYLE_WARNING, "warning: the source %s", file->problem);
    }
    if (missing > MAX_MISSING_NAMED)
        output_line(&page->output, STYLE_WARNING, "warning: %zu source files are missing in all",
                    missing);
}

static void print_part(struct page *page, size_t side, const struct profile_row *row)
{
    struct annotation *annotation =
        annotation_new(page->choice->sides[side].annotator, row, page->style.order);
    g_autoptr(GPtrArray) lines = g_ptr_array_sized_new(annotation->line_count);
    /* In JSON and CSV the rows add up to the function's costs. */
    bool is_whole = !page->choice->is_only_inlined || !output_is_text(&page->output);
    for (size_t i = 0; i < annotation->line_count; i++)
        if (is_shown(&annotation->lines[i], page->style.content) &&
            (is_whole || is_inlined_from(annotation, i, page->choice->name)))
            g_ptr_array_add(lines, (void *)&annotation->lines[i]);
    struct listing listing = {
        .annotation = annotation,
        .lines = lines,
        .order = page->style.order,
        .modelled = report_of(page, side).run->modelled,
        .side = side_name(page, side),
        .is_first = !page->has_listing,
    };
    page->has_listing = true;
    print_title(page, side, row);
    if (page->style.content != CONTENT_ASSEMBLY)
        print_problems(page, annotation);
    if (output_is_text(&page->output))
        listing_print_text(&listing, &page->output);
    else
        listing_print_data(&listing, &page->output);
    annotation_free(annotation);
}

static void print_change(const struct page *page, const struct chosen_function *function)
{
    enum metric lead = page->choice->lead;
    uint64_t base = function->costs[SIDE_BASE].metrics[lead];
    uint64_t new = function->costs[SIDE_NEW].metrics[lead];
    output_gap(&page->output);
    output_line(&page->output, STYLE_STRONG, "%s: from %s to %s %s (%s)", function->name,
                units_count(base).text, units_count(new).text, metric_name(lead),
                base ? units_change((double)new / (double)base).text : "new");
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (function->parts[side]->len == 0)
            output_line(&page->output, STYLE_PLAIN, "note: in %s it did not run, or was inlined",
                        page->choice->sides[side].path);
}

static void print_function(struct page *page, const struct chosen_function *function)
{
    if (page->choice->side_count > 1)
        print_change(page, function);
    for (size_t side = 0; side < page->choice->side_count; side++)
        for (guint i = 0; i < function->parts[side]->len; i++)
            print_part(page, side, function->parts[side]->pdata[i]);
}

static void open_json(const struct page *page, size_t left_out)
{
    json_t *profiles = json_array();
    for (size_t side = 0; side < page->choice->side_count; side++) {
        struct report report = report_of(page, side);
        json_t *profile =
            json_pack("{so so}", "path", json_text(page->choice->sides[side].path), "totals",
                      json_metrics(&report.cpu->totals, report.run->modelled));
        json_object_update_new(profile, json_run(report.run, report.cpu));
        json_array_append_new(profiles, profile);
    }
    json_print_open(page->output.file,
                    json_pack("{si so so}", "schema_version", SCHEMA_VERSION, "profiles", profiles,
                              "functions_left_out", json_count(left_out, true)),
                    0);
    fputs(",\n  \"functions\": [", page->output.file);
}

static void print_opening(const struct page *page)
{
    for (size_t side = 0; side < page->choice->side_count; side++) {
        struct report report = report_of(page, side);
        render_headline(&page->output, &report);
    }
    if (page->choice->is_only_inlined)
        output_line(&page->output, STYLE_PLAIN,
                    "note: %s ran only inlined; these are its lines in each caller",
                    page->choice->name);
}

static void print_closing(const struct page *page, size_t left_out)
{
    output_gap(&page->output);
    if (left_out)
        output_line(&page->output, STYLE_FAINT,
                    "%zu more function%s; choose with --function NAME or --top N", left_out,
                    left_out == 1 ? "" : "s");
    if (page->lacks_source)
        output_line(&page->output, STYLE_PLAIN,
                    "note: --source-dir DIR says where the right version of a source is");
    for (size_t side = 0; side < page->choice->side_count; side++) {
        struct report report = report_of(page, side);
        if (side_name(page, side))
            output_line(&page->output, STYLE_FAINT, "%s, %s:", side_name(page, side),
                        page->choice->sides[side].path);
        render_caveats(&page->output, &report);
        for (const char *const *warning = report.run->warnings; *warning; warning++)
            if (page->output.format == FORMAT_CSV)
                keep_warning(page,
                             g_strconcat(warning_prefix(report.run, warning), *warning, NULL));
    }
}

void render_annotations(const struct output *output, const struct annotation_choice *choice,
                        struct annotation_style style, GPtrArray *warnings)
{
    struct page page = {.output = *output, .choice = choice, .style = style, .warnings = warnings};
    page.output.top = OUTPUT_ALL_ROWS;
    size_t usual = choice->name && !choice->is_only_inlined ? OUTPUT_ALL_ROWS : DEFAULT_TOP;
    size_t shown = MIN(output->top ? output->top : usual, choice->functions->len);
    if (output->format == FORMAT_JSON)
        open_json(&page, choice->functions->len - shown);
    print_opening(&page);
    for (size_t i = 0; i < shown && !ferror(output->file); i++)
        print_function(&page, choice->functions->pdata[i]);
    print_closing(&page, choice->functions->len - shown);
    if (output->format == FORMAT_JSON)
        fputs("\n  ]\n}\n", output->file);
}
