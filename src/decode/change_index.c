#include "decode/change_index.h"

#include "base/glob.h"
#include "cpu/cpu.h"

#include <string.h>

struct change_index {
    const GArray *changes;
    /* Each leads to an array of places. A pattern's stem is all that comes before any star. */
    GHashTable *by_stem, *by_opcode;
};

static GHashTable *new_map(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static GArray *add_list(GHashTable *map, const char *key)
{
    GArray *places = g_array_new(false, false, sizeof(unsigned));
    g_hash_table_insert(map, g_strdup(key), places);
    return places;
}

static const char *patterns_at(const struct change_index *index, unsigned place)
{
    return g_array_index(index->changes, struct instruction_change, place).opcodes;
}

struct change_index *change_index_new(const GArray *changes)
{
    struct change_index *index = g_new(struct change_index, 1);
    *index = (struct change_index){changes, new_map(), new_map()};
    for (unsigned place = 0; place < changes->len; place++) {
        g_auto(GStrv) patterns = g_strsplit(patterns_at(index, place), " ", 0);
        for (char **stem = patterns; *stem; stem++) {
            *strchrnul(*stem, '*') = '\0';
            GArray *places = g_hash_table_lookup(index->by_stem, *stem);
            g_array_append_val(places ? places : add_list(index->by_stem, *stem), place);
        }
    }
    return index;
}

void change_index_free(struct change_index *index)
{
    g_hash_table_unref(index->by_stem);
    g_hash_table_unref(index->by_opcode);
    g_free(index);
}

const GArray *change_index_find(struct change_index *index, const char *opcode)
{
    GArray *matching = g_hash_table_lookup(index->by_opcode, opcode);
    if (matching)
        return matching;
    g_autofree bool *has_stem = g_new0(bool, index->changes->len + 1);
    g_autofree char *stem = g_strdup(opcode);
    for (size_t length = strlen(stem) + 1; length-- > 0;) {
        stem[length] = '\0';
        const GArray *places = g_hash_table_lookup(index->by_stem, stem);
        for (unsigned i = 0; places && i < places->len; i++)
            has_stem[g_array_index(places, unsigned, i)] = true;
    }
    matching = add_list(index->by_opcode, opcode);
    for (unsigned place = 0; place < index->changes->len; place++)
        if (has_stem[place] && glob_matches_any(patterns_at(index, place), opcode))
            g_array_append_val(matching, place);
    return matching;
}
