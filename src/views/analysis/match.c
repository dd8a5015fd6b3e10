#include "views/analysis/match.h"

#include "symbols/names.h"

#include <inttypes.h>
#include <string.h>

/* One side's function: first a row of its profile, then with its clones and parts added. */
struct candidate {
    const struct profile_row *row;
    enum side side;
    char *key;          /* only candidates with equal keys can match */
    const char *object; /* the same across renames and versions */
    const char *file;   /* NULL where it cannot tell namesakes apart */
    bool is_cold_part;
    bool is_pool; /* of an object's unnamed code */
    bool is_taken;
    struct costs costs;
    GPtrArray *parts;
};

static char *object_key(const struct profile_object *object)
{
    if (object->is_main)
        return g_strdup("/main");
    g_auto(GStrv) around_version =
        g_regex_split_simple("(?:[-.][0-9]+)*\\.so(?:\\.|$)", object->name, G_REGEX_RAW, 0);
    return g_strdup(around_version[0] ? around_version[0] : "");
}

static bool has_build(const struct profile_run *run, const char *build_id)
{
    for (size_t i = 0; build_id && i < run->object_count; i++)
        if (g_strcmp0(run->objects[i].build_id, build_id) == 0)
            return true;
    return false;
}

static void add_candidates(GArray *candidates, GStringChunk *strings, enum side side,
                           const struct profile_run *const runs[SIDE_COUNT],
                           const struct profile_rows *functions)
{
    const struct profile_object *object = NULL;
    const char *key_of_object = NULL;
    bool is_same_build = false;
    for (size_t i = 0; i < functions->count; i++) {
        const struct profile_row *row = &functions->rows[i];
        if (row->object != object) {
            object = row->object;
            g_autofree char *key = object_key(object);
            key_of_object = g_string_chunk_insert_const(strings, key);
            is_same_build = has_build(runs[!side], object->build_id);
        }
        struct candidate candidate = {
            .row = row, .side = side, .object = key_of_object, .costs = row->costs};
        candidate.parts = g_ptr_array_new();
        g_ptr_array_add(candidate.parts, (void *)row->function);
        const char *symbol = row->function->symbol;
        /* A key of unnamed code starts with a newline, to keep clear of real names. */
        if (symbol) {
            candidate.key = name_match_key(symbol);
            candidate.file = row->file;
            candidate.is_cold_part = name_is_cold_part(symbol);
        } else if (is_same_build) {
            candidate.key =
                g_strdup_printf("\n%s+%" PRIx64, object->build_id, row->function->address);
        } else {
            candidate.key = g_strconcat("\n", key_of_object, NULL);
            candidate.is_pool = true;
        }
        g_array_append_val(candidates, candidate);
    }
}

/* Within an object, a function comes before its clones, whose symbols are longer. */
static int by_key_and_object(const void *a, const void *b)
{
    const struct candidate *first = a;
    const struct candidate *second = b;
    int order = strcmp(first->key, second->key);
    if (order == 0)
        order = strcmp(first->object, second->object);
    if (order == 0)
        order = first->is_cold_part - second->is_cold_part;
    if (order == 0)
        order = g_strcmp0(first->row->function->symbol, second->row->function->symbol);
    return order;
}

/* The earlier candidate that `part` is a clone or a part of; NULL if none. */
static struct candidate *owner_of(struct candidate *first, const struct candidate *part)
{
    struct candidate *any = NULL;
    for (struct candidate *other = first; other < part; other++) {
        if (other->side != part->side || other->is_taken)
            continue;
        if (g_strcmp0(other->file, part->file) == 0)
            return other;
        any = any ? any : other;
    }
    /* A cold part often starts in code inlined from another file. */
    return part->is_cold_part ? any : NULL;
}

/* Leaves one candidate for each side and source file, among those of one key and object. */
static void merge_parts(struct candidate *first, struct candidate *end)
{
    bool has_files = true;
    for (const struct candidate *candidate = first; candidate < end; candidate++)
        has_files &= candidate->file || candidate->is_cold_part;
    for (struct candidate *part = first; part < end; part++) {
        if (!has_files)
            part->file = NULL;
        struct candidate *owner = owner_of(first, part);
        if (owner) {
            costs_add(&owner->costs, &part->costs);
            g_ptr_array_extend(owner->parts, part->parts, NULL, NULL);
            part->is_taken = true;
        }
    }
}

/* How many whole components two paths share at their ends, as builds lie in different folders. */
static unsigned shared_components(const char *a, const char *b)
{
    unsigned shared = 0;
    size_t i = strlen(a);
    size_t j = strlen(b);
    for (; i > 0 && j > 0 && a[i - 1] == b[j - 1]; i--, j--)
        shared += (i == 1 || a[i - 2] == '/') && (j == 1 || b[j - 2] == '/');
    return shared;
}

/* The evidence, beyond their name, that two candidates are one function; 0 for none. */
static unsigned likeness(const struct candidate *a, const struct candidate *b)
{
    bool is_same_object = strcmp(a->object, b->object) == 0;
    if (!a->file || !b->file)
        return is_same_object;
    unsigned shared = shared_components(a->file, b->file);
    return shared ? 2 * shared + is_same_object : 0;
}

static char *name_of(const struct candidate *candidate)
{
    const struct profile_row *row = candidate->row;
    if (row->function->symbol)
        return g_strdup(candidate->key);
    if (candidate->is_pool && row->object->path)
        return g_strdup_printf("[unnamed code in %s]",
                               row->object->is_main ? "the program" : row->object->name);
    return g_strdup(row->name);
}

/* `other` is NULL for a function that ran on one side only. */
static void add_match(GArray *matches, struct candidate *one, struct candidate *other)
{
    struct match match = {.name = name_of(other ? other : one)};
    struct candidate *both[] = {one, other};
    for (size_t i = 0; i < SIDE_COUNT && both[i]; i++) {
        match.rows[both[i]->side] = both[i]->row;
        match.costs[both[i]->side] = both[i]->costs;
        match.parts[both[i]->side] = g_ptr_array_ref(both[i]->parts);
        both[i]->is_taken = true;
    }
    g_array_append_val(matches, match);
}

/* Pairs the candidates of this likeness. Returns the next lower one that occurs, or 0. */
static unsigned pair_alike(GArray *matches, struct candidate *first, struct candidate *end,
                           unsigned wanted)
{
    unsigned lower = 0;
    for (struct candidate *base = first; base < end; base++) {
        for (struct candidate *next = first; next < end; next++) {
            if (base->side != SIDE_BASE || base->is_taken)
                break;
            if (next->side != SIDE_NEW || next->is_taken)
                continue;
            unsigned found = likeness(base, next);
            if (found == wanted)
                add_match(matches, base, next);
            else
                lower = MAX(lower, found);
        }
    }
    return lower;
}

/* One left on each side is a function that moved to another file or object. */
static void pair_leftovers(GArray *matches, struct candidate *first, struct candidate *end)
{
    struct candidate *left[SIDE_COUNT] = {NULL, NULL};
    size_t count = 0;
    for (struct candidate *candidate = first; candidate < end; candidate++) {
        if (!candidate->is_taken) {
            left[candidate->side] = candidate;
            count++;
        }
    }
    if (count == SIDE_COUNT && left[SIDE_BASE] && left[SIDE_NEW])
        add_match(matches, left[SIDE_BASE], left[SIDE_NEW]);
    for (struct candidate *candidate = first; candidate < end; candidate++)
        if (!candidate->is_taken)
            add_match(matches, candidate, NULL);
}

static void match_namesakes(GArray *matches, struct candidate *first, struct candidate *end)
{
    for (struct candidate *start = first, *stop = first; start < end; start = stop) {
        while (stop < end && strcmp(stop->object, start->object) == 0)
            stop++;
        merge_parts(start, stop);
    }
    for (unsigned wanted = UINT_MAX; wanted > 0;)
        wanted = pair_alike(matches, first, end, wanted);
    pair_leftovers(matches, first, end);
}

static void clear_candidate(void *candidate)
{
    g_free(((struct candidate *)candidate)->key);
    g_ptr_array_unref(((struct candidate *)candidate)->parts);
}

static void clear_match(void *pointer)
{
    struct match *match = pointer;
    g_free(match->name);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        g_clear_pointer(&match->parts[side], g_ptr_array_unref);
}

GArray *match_functions(const struct profile_run *const runs[SIDE_COUNT],
                        struct profile_rows *const functions[SIDE_COUNT])
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
    g_array_set_clear_func(candidates, clear_candidate);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++)
        add_candidates(candidates, strings, side, runs, functions[side]);
    g_array_sort(candidates, by_key_and_object);

    GArray *matches = g_array_new(false, false, sizeof(struct match));
    g_array_set_clear_func(matches, clear_match);
    struct candidate *all = (struct candidate *)candidates->data;
    for (size_t start = 0, stop = 0; start < candidates->len; start = stop) {
        while (stop < candidates->len && strcmp(all[stop].key, all[start].key) == 0)
            stop++;
        match_namesakes(matches, &all[start], &all[stop]);
    }
    return matches;
}

GArray *match_regions(struct profile_rows *const regions[SIDE_COUNT])
{
    GArray *matches = g_array_new(false, false, sizeof(struct match));
    g_array_set_clear_func(matches, clear_match);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (enum side side = SIDE_BASE; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < regions[side]->count; i++) {
            const struct profile_row *row = &regions[side]->rows[i];
            if (!g_hash_table_contains(numbers, row->name)) {
                struct match match = {.name = g_strdup(row->name)};
                g_hash_table_insert(numbers, match.name, GSIZE_TO_POINTER(matches->len));
                g_array_append_val(matches, match);
            }
            size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, row->name));
            struct match *match = &g_array_index(matches, struct match, number);
            match->rows[side] = row;
            costs_add(&match->costs[side], &row->costs);
        }
    }
    return matches;
}

static bool is_library(const struct profile_object *object)
{
    return !object->is_main &&
           (g_str_has_suffix(object->name, ".so") || strstr(object->name, ".so."));
}

char *match_changed_libraries(const struct profile_run *base, const struct profile_run *next)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < base->object_count; i++)
        if (is_library(&base->objects[i]))
            g_hash_table_insert(known, object_key(&base->objects[i]), (void *)&base->objects[i]);
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < next->object_count; i++) {
        const struct profile_object *object = &next->objects[i];
        g_autofree char *key = object_key(object);
        const struct profile_object *old = g_hash_table_lookup(known, key);
        if (!old || !is_library(object) || has_build(base, object->build_id))
            continue;
        if (old->build_id || object->build_id || strcmp(old->name, object->name) != 0)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", object->name);
    }
    return g_string_free(names, names->len == 0);
}
