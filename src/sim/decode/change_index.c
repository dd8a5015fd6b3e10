#include "sim/decode/change_index.h"

#include "base/glob.h"
#include "machine/cpu/cpu.h"

#include <string.h>

struct pattern {
    const char *text;
    unsigned place;
};

struct change_index {
    GStringChunk *texts;
    GHashTable *by_stem;   /* to an array of patterns; a stem is all that comes before any star */
    GHashTable *by_opcode; /* to an array of places */
};

static GHashTable *new_map(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static GArray *add_list(GHashTable *map, const char *key, unsigned element_size)
{
    GArray *list = g_array_new(false, false, element_size);
    g_hash_table_insert(map, g_strdup(key), list);
    return list;
}

struct change_index *change_index_new(const GArray *changes)
{
    struct change_index *index = g_new(struct change_index, 1);
    *index = (struct change_index){g_string_chunk_new(4096), new_map(), new_map()};
    for (unsigned place = 0; place < changes->len; place++) {
        g_auto(GStrv) words =
            g_strsplit(g_array_index(changes, struct instruction_change, place).opcodes, " ", 0);
        for (char **word = words; *word; word++) {
            struct pattern pattern = {g_string_chunk_insert(index->texts, *word), place};
            *strchrnul(*word, '*') = '\0';
            GArray *patterns = g_hash_table_lookup(index->by_stem, *word);
            if (!patterns)
                patterns = add_list(index->by_stem, *word, sizeof pattern);
            g_array_append_val(patterns, pattern);
        }
    }
    return index;
}

void change_index_free(struct change_index *index)
{
    g_string_chunk_free(index->texts);
    g_hash_table_unref(index->by_stem);
    g_hash_table_unref(index->by_opcode);
    g_free(index);
}

static void insert_once(GArray *places, unsigned place)
{
    unsigned at = 0;
    while (at < places->len && g_array_index(places, unsigned, at) < place)
        at++;
    if (at == places->len || g_array_index(places, unsigned, at) != place)
        g_array_insert_val(places, at, place);
}

const GArray *change_index_find(struct change_index *index, const char *opcode)
{
    GArray *places = g_hash_table_lookup(index->by_opcode, opcode);
    if (places)
        return places;
    places = add_list(index->by_opcode, opcode, sizeof(unsigned));
    g_autofree char *stem = g_strdup(opcode);
    for (size_t length = strlen(stem) + 1; length-- > 0;) {
        stem[length] = '\0';
        const GArray *patterns = g_hash_table_lookup(index->by_stem, stem);
        for (unsigned i = 0; patterns && i < patterns->len; i++) {
            const struct pattern *pattern = &g_array_index(patterns, struct pattern, i);
            if (glob_matches_any(pattern->text, opcode))
                insert_once(places, pattern->place);
        }
    }
    return places;
}
