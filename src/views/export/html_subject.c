#include "views/export/html_subject.h"

#include "symbols/names.h"
#include "views/analysis/report.h"

static int costliest_first(const void *a, const void *b, void *lead)
{
    enum metric metric = *(const enum metric *)lead;
    uint64_t first = (*(const struct profile_row *const *)a)->costs.metrics[metric];
    uint64_t second = (*(const struct profile_row *const *)b)->costs.metrics[metric];
    return (first < second) - (first > second);
}

static GPtrArray *rank_rows(struct html_subject *subject, size_t side)
{
    const struct profile_rows *rows = subject->sides[side].rows;
    GPtrArray *ranked = g_ptr_array_sized_new(rows->count);
    for (size_t i = 0; i < rows->count; i++)
        g_ptr_array_add(ranked, &rows->rows[i]);
    g_ptr_array_sort_with_data(ranked, costliest_first, &subject->lead);
    return ranked;
}

static void add_part(struct html_subject *subject, struct html_function *function, size_t side,
                     struct profile_row *row)
{
    struct html_side *owner = &subject->sides[side];
    owner->function_of_row[row - owner->rows->rows] = function - subject->functions;
    if (!function->parts[side])
        function->parts[side] = g_ptr_array_new();
    g_ptr_array_add(function->parts[side], row);
}

static void list_functions(struct html_subject *subject)
{
    g_autoptr(GPtrArray) ranked = rank_rows(subject, 0);
    subject->function_count = ranked->len;
    subject->functions = g_new0(struct html_function, ranked->len);
    for (size_t i = 0; i < ranked->len; i++) {
        struct profile_row *row = ranked->pdata[i];
        subject->functions[i] =
            (struct html_function){.name = row->name, .origin = row, .costs = {row->costs}};
        add_part(subject, &subject->functions[i], 0, row);
    }
}

/* A match names only one of its rows on each side. The others share that one's object and name, and
 * mostly its file. */
enum likeness {
    SAME_FUNCTION,
    SAME_FILE,
    SAME_NAME,
    LIKENESS_COUNT
};

static char *key_of(const struct profile_row *row, enum likeness likeness)
{
    if (likeness == SAME_FUNCTION)
        return g_strdup_printf("%p", (const void *)row->function);
    const char *symbol = row->function->symbol;
    g_autofree char *name = symbol ? name_match_key(symbol) : g_strdup("");
    return g_strdup_printf("%p %s\n%s", (const void *)row->object, name,
                           likeness == SAME_FILE && row->file ? row->file : "");
}

static void assign_rows(struct html_subject *subject, size_t side)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < subject->function_count; i++) {
        const struct profile_row *row = subject->diff->functions[i].rows[side];
        for (enum likeness likeness = 0; row && likeness < LIKENESS_COUNT; likeness++)
            g_hash_table_insert(owners, key_of(row, likeness), &subject->functions[i]);
    }
    g_autoptr(GPtrArray) ranked = rank_rows(subject, side);
    for (size_t i = 0; i < ranked->len; i++) {
        struct html_function *owner = NULL;
        for (enum likeness likeness = 0; !owner && likeness < LIKENESS_COUNT; likeness++) {
            g_autofree char *key = key_of(ranked->pdata[i], likeness);
            owner = g_hash_table_lookup(owners, key);
        }
        if (owner)
            add_part(subject, owner, side, ranked->pdata[i]);
    }
}

static void list_matches(struct html_subject *subject)
{
    subject->function_count = subject->diff->function_count;
    subject->functions = g_new0(struct html_function, subject->function_count);
    for (size_t i = 0; i < subject->function_count; i++) {
        const struct match *match = &subject->diff->functions[i];
        subject->functions[i] = (struct html_function){
            .name = match->name,
            .origin = match_row(match),
            .costs = {match->costs[SIDE_BASE], match->costs[SIDE_NEW]},
        };
    }
    for (size_t side = 0; side < SIDE_COUNT; side++)
        assign_rows(subject, side);
}

static bool add_side(struct html_subject *subject, struct profile *profile, struct error *error)
{
    struct html_side *side = &subject->sides[subject->side_count++];
    side->profile = profile;
    side->rows = profile_read_rows(profile, 0, PROFILE_BY_FUNCTION, error);
    if (!side->rows)
        return false;
    side->function_of_row = g_new0(size_t, side->rows->count);
    subject->modelled &= profile_run(profile)->modelled;
    subject->lead = lead_metric(subject->modelled);
    return true;
}

struct html_subject *html_subject_new(struct profile *profile, struct profile *base_or_null,
                                      struct error *error)
{
    struct html_subject *subject = g_new0(struct html_subject, 1);
    subject->modelled = profile_run(profile)->modelled;
    if (!base_or_null && add_side(subject, profile, error)) {
        list_functions(subject);
        return subject;
    }
    if (base_or_null && add_side(subject, base_or_null, error) && add_side(subject, profile, error))
        subject->diff = diff_new(base_or_null, "base", profile, "new", error);
    if (subject->diff) {
        list_matches(subject);
        return subject;
    }
    html_subject_free(subject);
    return NULL;
}

void html_subject_free(struct html_subject *subject)
{
    if (!subject)
        return;
    for (size_t side = 0; side < subject->side_count; side++) {
        for (size_t i = 0; i < subject->function_count; i++)
            g_clear_pointer(&subject->functions[i].parts[side], g_ptr_array_unref);
        g_clear_pointer(&subject->sides[side].rows, profile_rows_free);
        g_free(subject->sides[side].function_of_row);
    }
    g_free(subject->functions);
    diff_free(subject->diff);
    g_free(subject);
}
