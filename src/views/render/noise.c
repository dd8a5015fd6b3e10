#include "views/render/noise.h"

#include "host/measure/timer.h"
#include "views/render/table.h"
#include "views/render/units.h"

#include <glib.h>

enum {
    NOISE_VERSION = 1,
    PROSE_WIDTH = 96,
};

/* Variances span twenty orders of magnitude. */
static struct figure variance_figure(double variance)
{
    if (variance < 1e6)
        return units_rounded(variance);
    struct figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%.1e", variance);
    return figure;
}

static void fill_method(void *context, size_t row, struct cell *cells)
{
    const struct noise_summary *summary = (const struct noise_summary *)context + row;
    cells[0] = cell_text(noise_methods[row].name);
    cells[1] = cell_text(noise_methods[row].sequence);
    cells[2] = cell_count((int64_t)summary->min);
    cells[3] = cell_count((int64_t)summary->highest_min);
    cells[4] = cell_count((int64_t)summary->median);
    cells[5] = cell_number(summary->variance_of_minima);
    cells[6] = cell_number(summary->mean_variance);
    cells[7] = cell_number(summary->variance_of_variances);
    cells[8] = cell_count((int64_t)summary->max_deviation);
    cells[9] = cell_count((int64_t)summary->spurious_minima);
}

static void print_data(struct noise_summary *summaries, const struct output *output,
                       json_t *document)
{
    static const struct column columns[] = {
        {.key = "method", .kind = COLUMN_TEXT},
        {.key = "sequence", .kind = COLUMN_TEXT},
        {.key = "min", .kind = COLUMN_COUNT},
        {.key = "highest_min", .kind = COLUMN_COUNT},
        {.key = "median", .kind = COLUMN_COUNT},
        {.key = "variance_of_minima", .kind = COLUMN_NUMBER},
        {.key = "mean_variance", .kind = COLUMN_NUMBER},
        {.key = "variance_of_variances", .kind = COLUMN_NUMBER},
        {.key = "max_deviation", .kind = COLUMN_COUNT},
        {.key = "spurious_minima", .kind = COLUMN_COUNT},
    };
    struct table table = {
        .columns = columns,
        .column_count = G_N_ELEMENTS(columns),
        .row_count = noise_method_count,
        .fill = fill_method,
        .context = summaries,
    };
    table_print(&table, output, document);
}

static json_t *causes_json(const struct noise *noise, bool is_found)
{
    json_t *list = json_array();
    for (const struct noise_cause *cause = noise->causes;
         cause < noise->causes + noise->cause_count; cause++)
        if (cause->is_found == is_found)
            json_array_append_new(list,
                                  json_pack("{s:s, s:s, s:s, s:o, s:s, s:s}", "name", cause->name,
                                            "title", cause->title, "evidence", cause->evidence,
                                            "value", json_finite(cause->value), "unit", cause->unit,
                                            "remedy", cause->remedy));
    return list;
}

static json_t *distribution_json(const struct histogram *histogram)
{
    json_t *list = json_array();
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        if (histogram->bins[bin] > 0)
            json_array_append_new(list,
                                  json_pack("{s:I, s:I}", "ticks", (json_int_t)histogram_value(bin),
                                            "count", (json_int_t)histogram->bins[bin]));
    return list;
}

static json_t *document_json(const struct noise *noise, const struct noise_summary *summary)
{
    json_t *json = json_pack("{s:i}", "schema_version", NOISE_VERSION);
    json_object_set_new(json, "ensembles", json_integer(noise->ensembles));
    json_object_set_new(json, "samples", json_integer(noise->samples));
    json_object_set_new(json, "complete",
                        json_boolean(noise->ensembles == noise->ensembles_wanted));
    json_object_set_new(json, "method", json_string(noise_methods[noise_recommended].name));
    json_object_set_new(json, "min", json_count(summary->min, true));
    json_object_set_new(json, "variance_of_minima", json_finite(summary->variance_of_minima));
    json_object_set_new(json, "mean_variance", json_finite(summary->mean_variance));
    json_object_set_new(json, "counter", json_string(timer_name));
    json_object_set_new(json, "counter_hz", json_finite(noise->facts.counter_hz));
    json_object_set_new(json, "counter_step", json_count(noise->facts.step, true));
    json_object_set_new(json, "core_hz", json_finite(noise_core_hz(&noise->facts)));
    json_object_set_new(json, "causes", causes_json(noise, true));
    json_object_set_new(json, "not_found", causes_json(noise, false));
    json_object_set_new(json, "distribution",
                        distribution_json(&noise->series[noise_recommended].histogram));
    return json;
}

/* For people, each method is a column and each statistic a row. */
struct statistic_rows {
    const struct noise_summary *summaries;
    struct figure figures[NOISE_METHODS_MAX];
};

static const char *const statistic_titles[] = {
    "minimum",
    "highest minimum",
    "median",
    "variance of minima",
    "mean variance",
    "variance of variances",
    "maximum deviation",
    "spurious minima",
};

/* Columns of text are aligned on the left, which does not suit figures. */
static struct figure right_aligned(const char *text)
{
    struct figure figure;
    g_snprintf(figure.text, sizeof figure.text, "%11s", text);
    return figure;
}

static void fill_statistic(void *context, size_t row, struct cell *cells)
{
    struct statistic_rows *rows = context;
    cells[0] = cell_text(statistic_titles[row]);
    for (size_t method = 0; method < noise_method_count; method++) {
        const struct noise_summary *summary = &rows->summaries[method];
        const struct figure figures[G_N_ELEMENTS(statistic_titles)] = {
            units_exact(summary->min),
            units_exact(summary->highest_min),
            units_exact(summary->median),
            variance_figure(summary->variance_of_minima),
            variance_figure(summary->mean_variance),
            variance_figure(summary->variance_of_variances),
            units_exact(summary->max_deviation),
            units_exact(summary->spurious_minima),
        };
        rows->figures[method] = right_aligned(figures[row].text);
        cells[1 + method] = cell_text(rows->figures[method].text);
    }
}

static void print_statistics(const struct noise_summary *summaries, const struct output *output)
{
    struct column columns[1 + NOISE_METHODS_MAX] = {{.title = "in ticks", .kind = COLUMN_TEXT}};
    struct figure titles[NOISE_METHODS_MAX];
    for (size_t method = 0; method < noise_method_count; method++) {
        titles[method] = right_aligned(noise_methods[method].name);
        columns[1 + method] = (struct column){.title = titles[method].text, .kind = COLUMN_TEXT};
    }
    struct statistic_rows rows = {.summaries = summaries};
    struct table table = {
        .columns = columns,
        .column_count = 1 + noise_method_count,
        .row_count = G_N_ELEMENTS(statistic_titles),
        .fill = fill_statistic,
        .context = &rows,
        .is_indented = true,
    };
    struct output whole = *output;
    whole.top = OUTPUT_ALL_ROWS;
    table_print(&table, &whole, NULL);
    output_gap(output);
    for (size_t method = 0; method < noise_method_count; method++)
        output_line(output, STYLE_FAINT, "  %s: %s", noise_methods[method].name,
                    noise_methods[method].sequence);
}

/* Indented and wrapped in text; one paragraph in Markdown. */
static void print_prose(const struct output *output, const char *label, const char *prose)
{
    const size_t indent = 4;
    size_t width = output->width > 0 ? CLAMP(output->width, 40, PROSE_WIDTH) : PROSE_WIDTH;
    size_t room = output->format == FORMAT_TEXT ? width - indent : SIZE_MAX;
    g_autofree char *text = g_strconcat(label, prose, NULL);
    for (const char *line = text; *line; line += *line == ' ') {
        const char *space = strlen(line) > room ? memrchr(line, ' ', room + 1) : NULL;
        size_t length = space ? (size_t)(space - line) : strlen(line);
        output_line(output, STYLE_PLAIN, "%*s%.*s", (int)indent, "", (int)length, line);
        line += length;
    }
}

static void print_causes(const struct noise *noise, bool is_found, const struct output *output)
{
    output_gap(output);
    output_line(output, STYLE_STRONG, is_found ? "Causes found" : "Looked for, but not found");
    size_t count = 0;
    for (const struct noise_cause *cause = noise->causes;
         cause < noise->causes + noise->cause_count; cause++) {
        if (cause->is_found != is_found)
            continue;
        count++;
        output_line(output, is_found ? STYLE_WARNING : STYLE_GOOD, "  %s", cause->title);
        print_prose(output, "", cause->evidence);
        if (is_found)
            print_prose(output, "Remedy: ", cause->remedy);
    }
    if (count == 0)
        output_line(output, STYLE_PLAIN, "  none");
}

static void print_as_text(const struct noise *noise, const struct noise_summary *summaries,
                          const struct output *output)
{
    const struct noise_summary *summary = &summaries[noise_recommended];
    const char *method = noise_methods[noise_recommended].name;
    output_line(output, STYLE_STRONG,
                "Timing nothing gives minima from %s to %s ticks, with a mean variance of %s (%s)",
                units_exact(summary->min).text, units_exact(summary->highest_min).text,
                variance_figure(summary->mean_variance).text, method);
    output_line(output, STYLE_FAINT, "ensembles: %s of %s samples, on CPU %d, in %s",
                units_exact(noise->ensembles).text, units_exact(noise->samples).text,
                noise->pin.cpu, units_seconds(noise->facts.seconds).text);
    output_gap(output);
    print_statistics(summaries, output);
    output_gap(output);
    output_line(output, STYLE_STRONG, "Distribution of the samples, in ticks (%s)", method);
    noise_print_distribution(&noise->series[noise_recommended].histogram, noise->facts.step,
                             output);
    print_causes(noise, true, output);
    print_causes(noise, false, output);
}

void noise_print(const struct noise *noise, const struct output *output)
{
    struct noise_summary summaries[NOISE_METHODS_MAX] = {0};
    for (size_t method = 0; method < noise_method_count; method++)
        summaries[method] = noise_summarise(&noise->series[method]);
    if (output_is_text(output))
        print_as_text(noise, summaries, output);
    else
        print_data(summaries, output, document_json(noise, &summaries[noise_recommended]));
}
