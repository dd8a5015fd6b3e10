#include "views/analysis/inline_rows.h"

#include "profile/annotated_code.h"
#include "profile/inlines.h"

enum {
    OWN_MARK = 'w',
    INLINED_MARK = 'n'
};

static void clear_row(void *element)
{
    struct profile_row *row = element;
    g_free((char *)row->id);
    g_free((char *)row->name);
    g_free((char *)row->file);
}

static void add_row(GArray *rows, const struct profile_row *host,
                    const struct inline_function *inlined)
{
    struct profile_row row = {
        .id = g_strdup_printf("%c%u", inlined ? INLINED_MARK : OWN_MARK, rows->len + 1),
        .name = g_strdup(inlined ? inlined->name : host->name),
        .object = host->object,
        .function = host->function,
        .file = g_strdup(inlined ? inlined->file : host->file),
        .line = inlined ? inlined->line : host->line,
    };
    g_array_append_val(rows, row);
}

static void split_function(GArray *rows, const struct profile_row *host, const GArray *code,
                           struct inlines *inlines)
{
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < code->len; i++) {
        const struct indexed_instruction *at = &g_array_index(code, struct indexed_instruction, i);
        const struct inline_frame *frame = inlines_at(inlines, host->object, at->address);
        const struct inline_function *inlined = frame ? frame->function : NULL;
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(places, inlined));
        if (!number) {
            add_row(rows, host, inlined);
            number = rows->len;
            g_hash_table_insert(places, (void *)inlined, GUINT_TO_POINTER(number));
        }
        costs_add(&g_array_index(rows, struct profile_row, number - 1).costs, &at->costs);
    }
}

GArray *inline_rows_new(struct profile *profile, const struct profile_rows *functions,
                        struct error *error)
{
    if (!inlines_are_recorded(profile)) {
        error_set(error, "the profile has no record of inlining, as an older takt wrote it");
        error_advise(error, "run the program again, or report by line");
        return NULL;
    }
    struct inlines *inlines = inlines_read(profile, error);
    struct code_index *index = inlines ? code_index_read(profile, 0, error) : NULL;
    GArray *rows = NULL;
    if (index) {
        rows = g_array_new(FALSE, FALSE, sizeof(struct profile_row));
        g_array_set_clear_func(rows, clear_row);
        for (size_t i = 0; i < functions->count; i++) {
            g_autoptr(GArray) code = code_index_instructions(index, functions->rows[i].function);
            split_function(rows, &functions->rows[i], code, inlines);
        }
    }
    code_index_free(index);
    inlines_free(inlines);
    return rows;
}

bool inline_row_is_inlined(const struct profile_row *row)
{
    return row->id && row->id[0] == INLINED_MARK;
}
