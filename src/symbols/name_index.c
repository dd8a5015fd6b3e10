#include "symbols/name_index.h"

#include "symbols/names.h"

#include <glib.h>

struct named_function {
    const char *symbol;
    const struct function *function;
};

struct name_index {
    GHashTable *by_hash; /* to a GArray of struct named_function, in the table's order */
};

/* Of what follows the last scope, without spaces or a stub's suffix. */
static void *hash_of(const char *name)
{
    const char *scope = g_strrstr(name, "::");
    unsigned hash = 0;
    for (name = scope ? scope + 2 : name; *name && *name != '@'; name++)
        if (*name != ' ')
            hash = hash * 33 + (unsigned char)*name;
    return GUINT_TO_POINTER(hash);
}

static void add(void *context, const char *symbol, const struct function *function)
{
    GHashTable *by_hash = context;
    g_auto(GStrv) spellings = name_spellings(symbol);
    for (char **spelling = spellings; *spelling; spelling++) {
        GArray *list = g_hash_table_lookup(by_hash, hash_of(*spelling));
        if (!list) {
            list = g_array_new(false, false, sizeof(struct named_function));
            g_hash_table_insert(by_hash, hash_of(*spelling), list);
        }
        struct named_function named = {symbol, function};
        if (!list->len || memcmp(&g_array_index(list, struct named_function, list->len - 1), &named,
                                 sizeof named) != 0)
            g_array_append_val(list, named);
    }
}

struct name_index *name_index_new(const struct function_table *table)
{
    struct name_index *index = g_new(struct name_index, 1);
    index->by_hash = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    function_table_each_name(table, add, index->by_hash);
    return index;
}

void name_index_free(struct name_index *index)
{
    if (index)
        g_hash_table_unref(index->by_hash);
    g_free(index);
}

void name_index_each(const struct name_index *index, const char *name,
                     void (*visit)(void *context, const char *symbol,
                                   const struct function *function),
                     void *context)
{
    const GArray *list = g_hash_table_lookup(index->by_hash, hash_of(name));
    for (unsigned i = 0; list && i < list->len; i++) {
        const struct named_function *named = &g_array_index(list, struct named_function, i);
        visit(context, named->symbol, named->function);
    }
}
