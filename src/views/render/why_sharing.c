/* What `takt why` says of the cache lines that threads fight over. */
#include "views/render/why.h"

#include "symbols/names.h"
#include "views/render/costs.h"
#include "views/render/units.h"

#include <inttypes.h>

enum {
    USUAL_CONTENTIONS = 3,
    USUAL_ACCESSES = 6,
    MAX_NAMED = 3,
};

/* Of the cycles. Text leaves out what costs less. */
static const double NOTABLE_SHARE = 0.01;

static double share_of(const struct why *why, const struct contention *contention)
{
    return (double)contention->cycles /
           (double)MAX(why->run->cpus->totals.metrics[METRIC_CYCLES], 1);
}

static const struct line_access *access_at(const struct contention *contention, size_t index)
{
    return &g_array_index(contention->accesses, struct line_access, index);
}

static char *demangled(const char *symbol)
{
    return symbol ? name_demangle(symbol) : NULL;
}

static void append_variable(GString *text, const char *symbol, uint64_t offset)
{
    g_autofree char *name = name_demangle(symbol);
    g_string_append(text, name);
    if (offset)
        g_string_append_printf(text, "+%" PRIu64, offset);
}

/* The first access to each variable. */
static GPtrArray *list_variables(const struct contention *contention)
{
    GPtrArray *firsts = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < contention->accesses->len; i++) {
        const struct line_access *access = access_at(contention, i);
        if (access->variable && g_hash_table_add(seen, (char *)access->variable))
            g_ptr_array_add(firsts, (void *)access);
    }
    return firsts;
}

/* "at table+128", "of hits and misses", or "at 0x5000a0c0, on the heap". */
static void append_line(GString *text, const struct contention *contention)
{
    static const char *const places[MEMORY_KIND_COUNT] = {"", ", in static data", ", on a stack",
                                                          ", on the heap"};
    g_autoptr(GPtrArray) variables = list_variables(contention);
    if (!variables->len)
        g_string_append_printf(text, "at 0x%" PRIx64 "%s", contention->address,
                               places[contention->memory]);
    unsigned named = MIN(variables->len, MAX_NAMED);
    for (unsigned i = 0; i < named; i++) {
        const struct line_access *access = variables->pdata[i];
        bool is_inside = named == 1 && access->variable_offset > access->offset;
        g_string_append(text, is_inside                ? "at "
                              : !i                     ? "of "
                              : i + 1 < variables->len ? ", "
                                                       : " and ");
        append_variable(text, access->variable,
                        is_inside ? access->variable_offset - access->offset : 0);
    }
    if (variables->len > named)
        g_string_append(text, " and more");
}

static char *describe(const struct contention *contention)
{
    static const char *const kinds[] = {
        [SHARING_TRUE] = "true", [SHARING_FALSE] = "false", [SHARING_MIXED] = "true and false"};
    GString *text = g_string_new(kinds[contention_sharing(contention)]);
    g_string_append(text, " sharing of the cache line ");
    append_line(text, contention);
    if (contention->lines > 1)
        g_string_append_printf(text, ", and of %s more like it",
                               units_count(contention->lines - 1).text);
    return g_string_free(text, false);
}

static char *advise(const struct contention *contention)
{
    switch (contention_sharing(contention)) {
    case SHARING_TRUE:
        return g_strdup("The threads use the same bytes, so padding cannot help. Give each its own "
                        "copy and combine them later, or hand over more at a time.");
    case SHARING_FALSE:
        return g_strdup_printf("The threads use different bytes. Give each thread's data a line of "
                               "its own, by aligning it to %u bytes, or work on a local copy.",
                               contention->line_bytes);
    default:
        return g_strdup_printf(
            "%s of the misses are for bytes that no other thread uses: move those to a line of "
            "their own, aligned to %u bytes. The rest go only if the threads share less often.",
            units_share((double)contention->false_misses / (double)contention->misses).text,
            contention->line_bytes);
    }
}

/* An atomic's own line is often in a library's header, so its outermost call is wanted too. */
static const struct inline_frame *outermost_frame(const struct why *why,
                                                  const struct profile_row *row)
{
    const struct inline_frame *frame =
        row ? inlines_at(why->inlines, row->object, row->address) : NULL;
    while (frame && frame->caller)
        frame = frame->caller;
    return frame && frame->call_file ? frame : NULL;
}

static const char *assembly_of(const struct why *why, const struct line_access *access)
{
    return disassembler_text(why->tools.disassembler, access->code, access->code_size,
                             access->address);
}

static char *function_of(const struct line_access *access, const struct profile_row *row)
{
    return row ? g_strdup(row->function->name) : demangled(access->function);
}

static void append_source(GString *text, const char *before, const char *file, unsigned line)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_string_append_printf(
        text, "%s%s", before,
        brief_origin(&(struct profile_row){.file = file, .line = line}, scratch));
}

struct view {
    const struct why *why;
    const struct contention *contention;
    GString *data, *place;
};

static void fill(void *context, size_t index, struct cell *cells)
{
    const struct view *view = context;
    const struct line_access *access = access_at(view->contention, index);
    const struct profile_row *row = why_row_of_access(view->why, access);
    g_string_truncate(view->data, 0);
    if (access->variable)
        append_variable(view->data, access->variable, access->variable_offset);
    else
        g_string_printf(view->data, "line+%u", access->offset);
    g_autofree char *function = function_of(access, row);
    const struct inline_frame *frame = outermost_frame(view->why, row);
    g_string_assign(view->place, function ? function : "?");
    if (frame)
        append_source(view->place, " at ", frame->call_file, frame->call_line);
    if (access->file)
        append_source(view->place, frame ? ", from " : " at ", access->file, access->line);
    *cells++ = cell_count(access->thread);
    *cells++ = cell_count((int64_t)access->misses);
    *cells++ = cell_text(access->atomics ? "atomic" : access->stores ? "write" : "read");
    *cells++ = cell_text(view->data->str);
    *cells++ = cell_count(access->bytes);
    *cells++ = cell_text(assembly_of(view->why, access));
    *cells = cell_text(view->place->str);
}

static void print_accesses(const struct output *output, const struct why *why,
                           const struct contention *contention)
{
    static const struct column columns[] = {
        {.title = "thread", .kind = COLUMN_COUNT}, {.title = "misses", .kind = COLUMN_COUNT},
        {.title = "access", .kind = COLUMN_TEXT},  {.title = "data", .kind = COLUMN_NAME},
        {.title = "bytes", .kind = COLUMN_COUNT},  {.title = "instruction", .kind = COLUMN_NAME},
        {.title = "place", .kind = COLUMN_NAME},
    };
    g_autoptr(GString) data = g_string_new(NULL);
    g_autoptr(GString) place = g_string_new(NULL);
    table_print(&(struct table){.columns = columns,
                                .column_count = G_N_ELEMENTS(columns),
                                .row_count = contention->accesses->len,
                                .fill = fill,
                                .context = &(struct view){why, contention, data, place},
                                .default_top = USUAL_ACCESSES,
                                .is_indented = true},
                output, NULL);
}

static void print_contention(const struct output *output, const struct why *why,
                             const struct contention *contention)
{
    g_autofree char *title = describe(contention), *advice = advise(contention);
    output_line(output, STYLE_STRONG, "%s of the cycles: %s",
                units_share(share_of(why, contention)).text, title);
    g_autofree char *text =
        g_strdup_printf("%s coherence misses among %s threads cost %s cycles. %s",
                        units_count(contention->misses).text, units_count(contention->threads).text,
                        units_count(contention->cycles).text, advice);
    why_print_wrapped(output, text);
    print_accesses(output, why, contention);
    output_gap(output);
}

void why_print_sharing(const struct output *output, const struct why *why,
                       const GArray *contentions)
{
    const struct contention *all = (const struct contention *)contentions->data;
    size_t notable = 0;
    while (notable < contentions->len && share_of(why, &all[notable]) >= NOTABLE_SHARE)
        notable++;
    size_t shown = table_rows_shown(
        &(struct table){.row_count = notable, .default_top = USUAL_CONTENTIONS}, output);
    for (size_t i = 0; i < shown; i++)
        print_contention(output, why, &all[i]);
    if (shown < notable) {
        output_line(output, STYLE_FAINT, "and %zu more shared lines; --top all shows them",
                    notable - shown);
        output_gap(output);
    }
}

static json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

static json_t *json_access(const struct why *why, const struct line_access *access)
{
    const struct profile_row *row = why_row_of_access(why, access);
    g_autofree char *function = function_of(access, row), *variable = demangled(access->variable);
    return json_pack(
        "{sI so so so so so so sI sI so so so so so so}", "thread", (json_int_t)access->thread,
        "id", json_text(row ? row->id : NULL), "function", json_text(function), "address",
        json_address(access->address), "file", json_text(access->file), "line",
        json_count(access->line, access->line), "text", json_text(assembly_of(why, access)),
        "offset", (json_int_t)access->offset, "bytes", (json_int_t)access->bytes, "variable",
        json_text(variable), "variable_offset", json_count(access->variable_offset, variable),
        "loads", json_count(access->loads, true), "stores", json_count(access->stores, true),
        "atomics", json_count(access->atomics, true), "misses", json_count(access->misses, true));
}

static json_t *json_contention(const struct why *why, const struct contention *contention)
{
    static const char *const kinds[] = {
        [SHARING_TRUE] = "true", [SHARING_FALSE] = "false", [SHARING_MIXED] = "mixed"};
    json_t *accesses = json_array();
    for (unsigned i = 0; i < contention->accesses->len; i++)
        json_array_append_new(accesses, json_access(why, access_at(contention, i)));
    g_autofree char *explanation = describe(contention), *remedy = advise(contention);
    return json_pack(
        "{ss sI so so so so so so so sf so so so}", "kind", kinds[contention_sharing(contention)],
        "process", (json_int_t)contention->process, "address", json_address(contention->address),
        "memory", json_text(memory_kind_name(contention->memory)), "lines",
        json_count(contention->lines, true), "threads", json_count(contention->threads, true),
        "misses", json_count(contention->misses, true), "false_misses",
        json_count(contention->false_misses, true), "cycles", json_count(contention->cycles, true),
        "share", share_of(why, contention), "explanation", json_text(explanation), "remedy",
        json_text(remedy), "accesses", accesses);
}

json_t *why_json_sharing(const struct why *why, const GArray *contentions)
{
    if (!metric_set_has(why->run->modelled, METRIC_COHERENCE_MISSES))
        return json_null();
    json_t *list = json_array();
    for (unsigned i = 0; i < contentions->len; i++)
        json_array_append_new(
            list, json_contention(why, &g_array_index(contentions, struct contention, i)));
    return list;
}
