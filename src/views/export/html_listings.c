/* Annotates functions in the order of their rank, until the page has no more room. */
#include "views/export/html_parts.h"

#include "views/analysis/annotation.h"
#include "views/export/html_page.h"
#include "views/render/costs.h"
#include "views/render/text.h"
#include "views/render/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_BYTES = 9000000, /* of all listings; the one that passes this is the last */
    MAX_LINES = 3000,    /* of one listing, which a browser lays out at once */
    MAX_LINE_WIDTH = 300,
    TAB_WIDTH = 8,
};

struct listing {
    json_t *rows, *notes;
    enum metric lead;
    metric_set modelled;
    size_t room;     /* for lines */
    size_t left_out; /* instructions */
};

/* A row is [kind, label, text, executions, cost, main cause, each event...]. */
static void add_row(struct listing *listing, const char *kind, const char *label, const char *text,
                    const struct annotated_line *line)
{
    const uint64_t *metrics = line->costs.metrics;
    enum stall ranked[STALL_COUNT];
    int cause = rank_stalls(line->costs.stalls, ranked) ? (int)ranked[0] : -1;
    json_t *row = json_pack("[sssIIi]", kind, label, text, (json_int_t)line->executions,
                            (json_int_t)metrics[listing->lead], cause);
    enum metric events[METRIC_COUNT];
    for (size_t i = 0, count = list_events(listing->modelled, events); i < count; i++)
        json_array_append_new(row, json_integer((json_int_t)metrics[events[i]]));
    json_array_append_new(listing->rows, row);
}

static void add_heading(struct listing *listing, const char *text)
{
    json_array_append_new(listing->rows, json_pack("[sso]", "title", "", html_text(text)));
}

static char *printable_code(const char *text)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (; *text; text++) {
        if (*text == '\t')
            g_string_append_printf(spaced, "%*s", (int)(TAB_WIDTH - spaced->len % TAB_WIDTH), "");
        else
            g_string_append_c(spaced, *text);
    }
    g_autofree char *printable = text_printable(spaced->str);
    return text_cut(printable, MAX_LINE_WIDTH);
}

static void add_line(struct listing *listing, const struct annotated_line *line)
{
    if (line->kind == ANNOTATED_GAP) {
        g_autofree char *text = g_strdup_printf("%" PRIu64 " bytes did not run", line->bytes);
        add_heading(listing, text);
        return;
    }
    bool is_source = line->kind == ANNOTATED_SOURCE;
    char label[24] = "";
    if (!is_source)
        g_snprintf(label, sizeof label, "%" PRIx64, line->address);
    else if (line->line)
        g_snprintf(label, sizeof label, "%u", line->line);
    g_autofree char *text = printable_code(line->text ? line->text : "");
    add_row(listing, is_source ? "source" : "asm", label, text, line);
}

/* "sort.c", or "move.h: swap, inlined". */
static char *describe_origin(const struct annotated_line *line)
{
    if (!line->file)
        return g_strdup("no source line");
    g_autofree char *file = g_path_get_basename(line->file->path);
    if (!line->inlined)
        return g_steal_pointer(&file);
    return g_strdup_printf("%s: %s, inlined", file, line->inlined->function->name);
}

static int descending(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first < second) - (first > second);
}

/* The cost of the cheapest line that there is room for, and how many of that cost fit. */
static uint64_t find_floor(const struct listing *listing, const struct annotation *annotation,
                           size_t *ties)
{
    *ties = listing->room;
    if (annotation->line_count <= listing->room)
        return 0;
    g_autofree uint64_t *costs = g_new(uint64_t, annotation->line_count);
    for (size_t i = 0; i < annotation->line_count; i++)
        costs[i] = annotation->lines[i].costs.metrics[listing->lead];
    qsort(costs, annotation->line_count, sizeof *costs, descending);
    uint64_t floor = costs[listing->room];
    for (size_t i = 0; costs[i] > floor; i++)
        (*ties)--;
    return floor;
}

static void add_annotation(struct listing *listing, const struct annotation *annotation)
{
    for (size_t i = 0; i < annotation->file_count; i++)
        if (annotation->files[i]->problem)
            json_array_append_new(listing->notes, html_text(annotation->files[i]->problem));
    size_t ties;
    uint64_t floor = find_floor(listing, annotation, &ties);
    g_autofree char *origin = NULL;
    for (size_t i = 0; i < annotation->line_count; i++) {
        const struct annotated_line *line = &annotation->lines[i];
        uint64_t cost = line->costs.metrics[listing->lead];
        if (cost < floor || (cost == floor && ties == 0)) {
            listing->left_out += line->kind == ANNOTATED_INSTRUCTION;
            continue;
        }
        ties -= cost == floor;
        listing->room--;
        if (line->kind == ANNOTATED_SOURCE && line->executions) {
            g_autofree char *previous = origin;
            origin = describe_origin(line);
            if (g_strcmp0(origin, previous) != 0)
                add_heading(listing, origin);
        }
        add_line(listing, line);
    }
}

/* Without any source to read, the order of its lines would only scramble the assembly. */
static struct annotation *annotate(struct annotator *annotator, const struct profile_row *part)
{
    struct annotation *annotation = annotation_new(annotator, part, ANNOTATION_BY_ADDRESS);
    for (size_t i = 0; i < annotation->file_count; i++) {
        if (annotation->files[i]->line_count > 0) {
            annotation_free(annotation);
            return annotation_new(annotator, part, ANNOTATION_BY_SOURCE);
        }
    }
    return annotation;
}

static json_t *list_parts(struct annotator *annotator, const GPtrArray *parts,
                          const struct html_subject *subject)
{
    struct listing listing = {.rows = json_array(),
                              .notes = json_array(),
                              .lead = subject->lead,
                              .modelled = subject->modelled,
                              .room = MAX_LINES};
    bool has_lines = false;
    for (guint i = 0; i < parts->len; i++) {
        const struct profile_row *part = parts->pdata[i];
        struct annotation *annotation = annotate(annotator, part);
        if (parts->len > 1 && listing.room)
            add_heading(&listing, part->name);
        add_annotation(&listing, annotation);
        has_lines |= annotation->file_count > 0;
        annotation_free(annotation);
    }
    if (!has_lines)
        json_array_append_new(listing.notes,
                              json_string("No source: this code has no line information (-g)."));
    if (listing.left_out)
        json_array_append_new(listing.notes,
                              json_sprintf("%s cheaper instructions are left out. takt annotate "
                                           "--function shows them all.",
                                           units_exact(listing.left_out).text));
    return json_pack("{so so}", "rows", listing.rows, "notes", listing.notes);
}

static void add_omission(json_t *data, const struct html_subject *subject, size_t listed)
{
    size_t last = subject->side_count - 1;
    uint64_t rest = 0;
    for (size_t i = listed; i < subject->function_count; i++)
        rest += subject->functions[i].costs[last].metrics[subject->lead];
    uint64_t total = profile_run(subject->sides[last].profile)->cpus->totals.metrics[subject->lead];
    html_omit(data,
              "The code of the %s functions that %s least, with %s of the %s. takt annotate "
              "--function shows it.",
              units_exact(subject->function_count - listed).text,
              subject->diff ? "changed" : "cost",
              units_share((double)rest / (double)MAX(total, 1)).text, metric_name(subject->lead));
}

static void add_listings(json_t *data, const struct html_subject *subject,
                         struct annotator *const annotators[SIDE_COUNT])
{
    json_t *listings = json_array();
    size_t listed = 0;
    for (size_t bytes = 0; listed < subject->function_count && bytes < MAX_BYTES; listed++) {
        json_t *sides = json_array();
        for (size_t side = 0; side < subject->side_count; side++) {
            const GPtrArray *parts = subject->functions[listed].parts[side];
            json_array_append_new(sides, parts ? list_parts(annotators[side], parts, subject)
                                               : json_null());
        }
        bytes += json_dumpb(sides, NULL, 0, JSON_COMPACT);
        json_array_append_new(listings, sides);
    }
    json_object_set_new(data, "listings", listings);
    if (listed < subject->function_count)
        add_omission(data, subject, listed);
}

bool html_add_listings(json_t *data, const struct html_subject *subject, struct error *error)
{
    struct annotator *annotators[SIDE_COUNT] = {0};
    bool is_ready = true;
    for (size_t side = 0; is_ready && side < subject->side_count; side++) {
        annotators[side] = annotator_new(subject->sides[side].profile, 0, NULL, error);
        is_ready = annotators[side] != NULL;
    }
    if (is_ready)
        add_listings(data, subject, annotators);
    for (size_t side = 0; side < subject->side_count; side++)
        annotator_free(annotators[side]);
    return is_ready;
}
