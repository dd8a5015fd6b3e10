#include "machine/cpu/idle_patterns.h"

#include "base/glob.h"
#include "base/texts.h"
#include "machine/llvm/forms.h"
#include "machine/llvm/version.h"

#include <glib.h>
#include <string.h>

enum {
    MAX_NAMED = 5
};

struct search {
    const struct arch *arch;
    struct opcode_table *table; /* opened for the first pattern */
    GPtrArray *names;           /* sorted */
    GString *idle;
    unsigned idle_count;
};

static bool list_names(struct search *search)
{
    struct error ignored;
    search->table = opcode_table_new(search->arch, &ignored);
    for (unsigned i = 0; search->table && i < opcode_table_size(search->table); i++)
        g_ptr_array_add(search->names, (char *)opcode_table_name(search->table, i));
    g_ptr_array_sort(search->names, texts_compare);
    return search->table != NULL;
}

/* isa/ adds a suffix to some names, for their operands. */
static bool matches_a_variant(const char *pattern, const char *name)
{
    static const char *const suffixes[] = {"",          ".scaled", ".three",   ".scaled_three",
                                           ".relative", ".lsl",    ".shifted", ".rotate",
                                           ".multiply", ".count"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *variant = g_strconcat(name, suffixes[i], NULL);
        if (glob_matches_any(pattern, variant))
            return true;
    }
    return false;
}

/* A calibrated file has thousands of patterns, so only names with the right start are tried. */
static bool matches_any(const GPtrArray *names, const char *pattern)
{
    size_t stem = strcspn(pattern, "*.");
    unsigned low = 0;
    for (unsigned high = names->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (strncmp(names->pdata[middle], pattern, stem) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < names->len && strncmp(names->pdata[low], pattern, stem) == 0; low++)
        if (matches_a_variant(pattern, names->pdata[low]))
            return true;
    return false;
}

static void check(struct search *search, const char *patterns)
{
    if (!patterns || (!search->table && !list_names(search)))
        return;
    g_auto(GStrv) words = g_strsplit(patterns, " ", 0);
    for (char **word = words; *word; word++)
        if (**word && !matches_any(search->names, *word) && search->idle_count++ < MAX_NAMED)
            g_string_append_printf(search->idle, "%s'%s'", search->idle->len ? ", " : "", *word);
}

char *idle_patterns_warning(const struct lineage *lineage)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) idle = g_string_new(NULL);
    struct search search = {.arch = lineage->arch, .names = names, .idle = idle};
    for (size_t i = 0; i < lineage->count && !lineage->descriptions[i]->is_shipped; i++) {
        const json_t *list = json_object_get(lineage->descriptions[i]->document, "instructions");
        for (size_t place = 0; place < json_array_size(list); place++)
            check(&search,
                  json_string_value(json_object_get(json_array_get(list, place), "opcodes")));
        if (lineage->descriptions[i]->llvm_model)
            break;
    }
    opcode_table_free(search.table);
    if (search.idle_count > MAX_NAMED)
        g_string_append_printf(idle, " and %u more", search.idle_count - MAX_NAMED);
    if (!search.idle_count)
        return NULL;
    return g_strdup_printf("the description corrects %s, but LLVM %s has no such opcode "
                           "(`llvm-mc -show-inst` prints the names)",
                           idle->str, llvm_version());
}
