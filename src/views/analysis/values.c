#include "views/analysis/values.h"

#include "machine/llvm/decoder.h"
#include "symbols/names.h"
#include "views/analysis/inlined_code.h"

#include <string.h>

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int max_redundant_first(const void *first, const void *second)
{
    const struct instruction_values *a = *(void *const *)first, *b = *(void *const *)second;
    int order = compare(values_redundant(b), values_redundant(a));
    return order ? order : compare(b->executions, a->executions);
}

/* The rows of the instructions of the function that the query names, its inlined copies included.
 */
static GHashTable *find_code(const struct values_report *values, struct profile *profile,
                             struct error *error)
{
    struct inlines *inlines = inlines_read(profile, error);
    if (!inlines)
        return NULL;
    const char *name = values->query.function;
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < values->report->row_count; i++) {
        const struct profile_row *row = values->report->rows[i];
        if (g_hash_table_add(seen, (void *)row->function) &&
            name_selects(name, row->function->name, row->function->symbol))
            g_hash_table_add(named, (void *)row->function);
        if (g_hash_table_contains(named, row->function) ||
            frame_is_within(inlines_at(inlines, row->object, row->address), name))
            g_hash_table_add(found, (void *)row);
    }
    inlines_free(inlines);
    if (g_hash_table_size(found))
        return g_steal_pointer(&found);
    error_set(error, "no function named '%s' ran in this profile", name);
    error_advise(error, "`takt report --by inline --top all` lists those that did");
    return NULL;
}

static bool choose(struct values_report *values, struct profile *profile, struct error *error)
{
    const struct values_query *query = &values->query;
    g_autoptr(GHashTable) code = query->function ? find_code(values, profile, error) : NULL;
    if (query->function && !code)
        return false;
    for (unsigned i = 0; i < values->all->len; i++) {
        struct instruction_values *one = &g_array_index(values->all, struct instruction_values, i);
        if ((code && !g_hash_table_contains(code, one->row)) ||
            (query->id && strcmp(one->row->id, query->id) != 0) ||
            (query->only_constant && !values_are_constant(one)))
            continue;
        g_ptr_array_add(values->chosen, one);
        values->executions += one->executions;
        values->redundant += values_redundant(one);
        values->capped += one->is_capped;
    }
    if (!query->id || values->chosen->len)
        return true;
    error_set(error, "no instruction with results has the id '%s'%s", query->id,
              code || query->only_constant ? ", among those chosen" : "");
    return error_advise(error, "`takt values` lists the ids, such as i12");
}

/* Code without line information has one line for each function. */
static guint hash_line(const void *key)
{
    const struct profile_row *row = key;
    return row->file ? g_str_hash(row->file) + row->line : g_direct_hash(row->function);
}

static gboolean lines_equal(const void *first, const void *second)
{
    const struct profile_row *a = first, *b = second;
    return g_strcmp0(a->file, b->file) == 0 &&
           (a->file ? a->line == b->line : a->function == b->function);
}

static int compare_lines(const void *first, const void *second)
{
    const struct redundant_line *a = first, *b = second;
    return compare(b->redundant, a->redundant);
}

static bool is_zeroing(const struct arch *arch, struct decoder *decoder,
                       const struct profile_row *row)
{
    struct raw_instruction raw;
    struct schedule schedule;
    struct instruction instruction = {0};
    unsigned mode = arch_guess_mode(arch, row->code, row->code_size, row->address);
    if (decoder_decode(decoder, mode, row->code, row->code_size, &raw, &schedule))
        arch->interpret(&raw, &instruction);
    return instruction.idiom == IDIOM_ZERO;
}

/* The instructions with redundant executions must come first. */
static bool rank_lines(struct values_report *values, struct error *error)
{
    const struct arch *arch = arch_named(values->report->run->arch);
    struct decoder *decoder = decoder_new(arch, arch->llvm.plain_model, error);
    if (!decoder)
        return false;
    g_autoptr(GHashTable) places = g_hash_table_new(hash_line, lines_equal);
    for (unsigned i = 0; i < values->chosen->len; i++) {
        const struct instruction_values *one = values->chosen->pdata[i];
        if (values_are_constant(one) && is_zeroing(arch, decoder, one->row)) {
            values->zeroing += values_redundant(one);
            continue;
        }
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, one->row));
        if (!place && !values_redundant(one))
            continue;
        if (!place) {
            struct redundant_line added = {.row = one->row};
            place = g_array_append_val(values->lines, added)->len;
            g_hash_table_insert(places, (void *)one->row, GUINT_TO_POINTER(place));
        }
        struct redundant_line *line =
            &g_array_index(values->lines, struct redundant_line, place - 1);
        line->executions += one->executions;
        line->redundant += values_redundant(one);
    }
    g_array_sort(values->lines, compare_lines);
    decoder_free(decoder);
    return true;
}

static int earliest_first(const void *first, const void *second)
{
    const struct listed_value *a = first, *b = second;
    return compare(a->timed.cycle, b->timed.cycle);
}

static void list(struct values_report *values)
{
    const struct values_query *query = &values->query;
    values->listed = g_array_new(false, false, sizeof(struct listed_value));
    for (unsigned i = 0; i < values->chosen->len; i++) {
        const struct instruction_values *one = values->chosen->pdata[i];
        size_t kept = values_sequence_count(one);
        values->is_list_capped |= kept < one->executions;
        for (size_t index = 0; index < kept; index++) {
            struct listed_value listed = {one, values_sequence_at(one, index)};
            if (!query->has_cycles || (listed.timed.cycle >= query->first_cycle &&
                                       listed.timed.cycle <= query->last_cycle))
                g_array_append_val(values->listed, listed);
        }
    }
    if (query->has_cycles && query->last_cycle < values->summary.first_dropped_cycle)
        values->is_list_capped = false;
    if (!query->id)
        g_array_sort(values->listed, earliest_first);
}

static bool load(struct values_report *values, struct profile *profile, struct error *error)
{
    if (!values_exist(profile)) {
        error_set(error, "the profile holds no values");
        return error_advise(error, "record them with `takt run --values`");
    }
    values->report = report_new(profile, REPORT_BY_INSTRUCTION, error);
    if (!values->report)
        return false;
    values->all = values_read(profile, values->report->rows, values->report->row_count,
                              &values->summary, error);
    if (!values->all)
        return false;
    if (!values->query.has_cycles || values->summary.has_cycles)
        return true;
    error_set(error, "the %s engine gives results no cycles", values->report->run->engine);
    return error_advise(error, "record them with the fast engine to use --cycles");
}

struct values_report *values_report_new(struct profile *profile, const struct values_query *query,
                                        struct error *error)
{
    struct values_report *values = g_new0(struct values_report, 1);
    values->query = *query;
    values->chosen = g_ptr_array_new();
    values->lines = g_array_new(false, false, sizeof(struct redundant_line));
    if (!load(values, profile, error) || !choose(values, profile, error)) {
        values_report_free(values);
        return NULL;
    }
    if (query->id || query->has_cycles)
        list(values);
    g_ptr_array_sort(values->chosen, max_redundant_first);
    if (rank_lines(values, error))
        return values;
    values_report_free(values);
    return NULL;
}

void values_report_free(struct values_report *report)
{
    g_clear_pointer(&report->listed, g_array_unref);
    g_clear_pointer(&report->all, g_array_unref);
    g_array_unref(report->lines);
    g_ptr_array_unref(report->chosen);
    report_free(report->report);
    g_free(report);
}
