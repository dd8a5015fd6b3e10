#include "views/analysis/annotation_choice.h"

#include "base/nearest.h"
#include "symbols/names.h"
#include "views/analysis/report.h"

#include <string.h>

static struct chosen_function *add_function(struct annotation_choice *choice, const char *name)
{
    struct chosen_function *function = g_new0(struct chosen_function, 1);
    function->name = g_strdup(name);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        function->parts[side] = g_ptr_array_new();
    g_ptr_array_add(choice->functions, function);
    return function;
}

static void free_function(void *pointer)
{
    struct chosen_function *function = pointer;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        g_ptr_array_unref(function->parts[side]);
    g_free(function->name);
    g_free(function);
}

static void list_symbols(struct annotation_choice *choice)
{
    const struct profile_rows *rows = choice->sides[SIDE_BASE].functions;
    for (size_t i = 0; i < rows->count; i++) {
        struct chosen_function *function = add_function(choice, rows->rows[i].name);
        g_ptr_array_add(function->parts[SIDE_BASE], &rows->rows[i]);
        function->costs[SIDE_BASE] = rows->rows[i].costs;
    }
}

static char *match_key_of(const struct profile_row *row, const char *file)
{
    g_autofree char *key = row->function->symbol ? name_match_key(row->function->symbol) : NULL;
    return g_strdup_printf("%p\n%s\n%s", (const void *)row->object, key ? key : "", file);
}

/* A match names one row of each side. Each other row joins the match that has its name, less any
 * suffix, and its object; and its source file, if one has. */
static void gather_parts(struct annotation_choice *choice, const GArray *matches, enum side side)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < matches->len; i++) {
        const struct profile_row *row = g_array_index(matches, struct match, i).rows[side];
        if (!row)
            continue;
        GPtrArray *parts = ((struct chosen_function *)choice->functions->pdata[i])->parts[side];
        g_ptr_array_add(parts, (void *)row);
        g_hash_table_add(named, (void *)row);
        g_hash_table_insert(by_key, match_key_of(row, ""), parts);
        if (row->file)
            g_hash_table_insert(by_key, match_key_of(row, row->file), parts);
    }
    const struct profile_rows *rows = choice->sides[side].functions;
    for (size_t i = 0; i < rows->count; i++) {
        struct profile_row *row = &rows->rows[i];
        if (g_hash_table_contains(named, row))
            continue;
        g_autofree char *near = match_key_of(row, row->file ? row->file : "");
        g_autofree char *far = match_key_of(row, "");
        GPtrArray *parts =
            g_hash_table_lookup(by_key, g_hash_table_contains(by_key, near) ? near : far);
        if (parts)
            g_ptr_array_add(parts, row);
    }
}

static void list_matches(struct annotation_choice *choice)
{
    const struct annotated_side *base = &choice->sides[SIDE_BASE], *new = &choice->sides[SIDE_NEW];
    const struct profile_run *runs[] = {profile_run(base->profile), profile_run(new->profile)};
    struct profile_rows *rows[] = {base->functions, new->functions};
    g_autoptr(GArray) matches = match_functions(runs, rows);
    for (guint i = 0; i < matches->len; i++) {
        const struct match *match = &g_array_index(matches, struct match, i);
        memcpy(add_function(choice, match->name)->costs, match->costs, sizeof match->costs);
    }
    gather_parts(choice, matches, SIDE_BASE);
    gather_parts(choice, matches, SIDE_NEW);
}

typedef bool part_test(struct annotator *annotator, const struct profile_row *row,
                       const char *name);

static bool is_named(struct annotator *annotator, const struct profile_row *row, const char *name)
{
    (void)annotator;
    return name_selects(name, row->name, row->function->symbol);
}

static bool has_part(const struct annotation_choice *choice, const struct chosen_function *function,
                     part_test *test)
{
    for (size_t side = 0; side < choice->side_count; side++)
        for (guint i = 0; i < function->parts[side]->len; i++)
            if (test(choice->sides[side].annotator, function->parts[side]->pdata[i], choice->name))
                return true;
    return false;
}

/* Changes nothing, and returns false, if no function has a part that passes. */
static bool keep_only(struct annotation_choice *choice, part_test *test)
{
    void **functions = choice->functions->pdata;
    guint kept = 0;
    for (guint i = 0; i < choice->functions->len; i++) {
        void *function = functions[i];
        if (has_part(choice, function, test)) {
            functions[i] = functions[kept];
            functions[kept++] = function;
        }
    }
    if (kept)
        g_ptr_array_set_size(choice->functions, (int)kept);
    return kept > 0;
}

static bool refuse_name(const struct annotation_choice *choice, struct error *error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct nearest nearest = {.typed = choice->name};
    const char *whole = NULL;
    for (size_t side = 0; side < choice->side_count; side++) {
        const struct profile_rows *rows = choice->sides[side].functions;
        for (size_t i = 0; i < rows->count; i++) {
            if (!rows->rows[i].function->symbol)
                continue;
            char *name = name_brief(rows->rows[i].function->symbol);
            g_ptr_array_add(names, name);
            const char *before = nearest.best, *scope_end = g_strrstr(name, "::");
            nearest_offer(&nearest, name);
            if (scope_end)
                nearest_offer(&nearest, scope_end + 2);
            if (nearest.best != before)
                whole = name;
        }
    }
    error_set(error, "no function named '%s' ran in %s", choice->name,
              choice->side_count > 1 ? "either profile" : choice->sides[SIDE_BASE].path);
    if (whole)
        return error_advise(error, "did you mean '%s'?", whole);
    return error_advise(error, "`takt report --by inline --top all` lists those that did");
}

static uint64_t weight(const struct chosen_function *function, enum metric lead)
{
    uint64_t base = function->costs[SIDE_BASE].metrics[lead];
    uint64_t new = function->costs[SIDE_NEW].metrics[lead];
    return MAX(base, new) - MIN(base, new);
}

static int weightiest_first(const void *left, const void *right, void *context)
{
    const struct chosen_function *a = *(void *const *)left, *b = *(void *const *)right;
    enum metric lead = *(const enum metric *)context;
    uint64_t first = weight(a, lead), second = weight(b, lead);
    if (first == second) {
        first = a->costs[SIDE_BASE].metrics[lead];
        second = b->costs[SIDE_BASE].metrics[lead];
    }
    return (first < second) - (first > second);
}

static bool open_side(struct annotated_side *side, const char *cpu, const char *const *directories,
                      struct error *error)
{
    side->profile = profile_open_for(side->path, cpu, error);
    if (side->profile)
        side->functions = profile_read_rows(side->profile, 0, PROFILE_BY_FUNCTION, error);
    if (side->functions)
        side->annotator = annotator_new(side->profile, 0, directories, error);
    return side->annotator != NULL;
}

static bool choose(struct annotation_choice *choice, const char *cpu,
                   const char *const *directories, struct error *error)
{
    metric_set modelled = ~(metric_set)0;
    for (size_t side = 0; side < choice->side_count; side++) {
        if (!open_side(&choice->sides[side], cpu, directories, error))
            return false;
        modelled &= profile_run(choice->sides[side].profile)->modelled;
    }
    choice->lead = lead_metric(modelled);
    if (choice->side_count == 1)
        list_symbols(choice);
    else
        list_matches(choice);
    choice->is_only_inlined = choice->name && !keep_only(choice, is_named);
    if (choice->is_only_inlined && !keep_only(choice, annotator_finds_inlined))
        return refuse_name(choice, error);
    g_ptr_array_sort_with_data(choice->functions, weightiest_first, &choice->lead);
    return true;
}

struct annotation_choice *annotation_choice_new(char *const *paths, size_t count, const char *cpu,
                                                const char *name, const char *const *directories,
                                                struct error *error)
{
    struct annotation_choice *choice = g_new0(struct annotation_choice, 1);
    choice->side_count = count;
    choice->name = name;
    choice->functions = g_ptr_array_new_with_free_func(free_function);
    for (size_t side = 0; side < count; side++)
        choice->sides[side].path = paths[side];
    if (choose(choice, cpu, directories, error))
        return choice;
    annotation_choice_free(choice);
    return NULL;
}

void annotation_choice_free(struct annotation_choice *choice)
{
    if (!choice)
        return;
    g_ptr_array_unref(choice->functions);
    for (size_t side = 0; side < choice->side_count; side++) {
        annotator_free(choice->sides[side].annotator);
        profile_rows_free(choice->sides[side].functions);
        profile_close(choice->sides[side].profile);
    }
    g_free(choice);
}
