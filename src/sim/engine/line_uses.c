#include "sim/engine/line_uses.h"

#include "base/hot.h"

#include <stdlib.h>

enum {
    INDEX_BITS = 16
};

struct line_uses {
    GArray *uses;
    uint16_t index[1 << INDEX_BITS]; /* open addressing: 1 more than a place in `uses`, or 0 */
};

_Static_assert(2 * MAX_LINE_USES <= 1 << INDEX_BITS, "the index has room");

struct line_uses *line_uses_new(void)
{
    struct line_uses *table = g_new0(struct line_uses, 1);
    table->uses = g_array_new(false, false, sizeof(struct line_use));
    return table;
}

void line_uses_close(struct line_uses *table, GArray *into)
{
    if (into)
        g_array_append_vals(into, table->uses->data, table->uses->len);
    g_array_unref(table->uses);
    g_free(table);
}

static uint16_t *slot_of(struct line_uses *table, const struct line_use *key)
{
    uint64_t hash =
        scatter(scatter(key->line + key->thread) + (uintptr_t)key->block + key->instruction);
    for (uint16_t at = (uint16_t)(hash >> (64 - INDEX_BITS));; at++) {
        uint16_t *slot = &table->index[at];
        if (!*slot)
            return slot;
        const struct line_use *use = &g_array_index(table->uses, struct line_use, *slot - 1);
        if (use->line == key->line && use->block == key->block && use->thread == key->thread &&
            use->instruction == key->instruction && use->is_counted == key->is_counted)
            return slot;
    }
}

static uint64_t cycles_of(GHashTable *cycles, const struct line_use *use)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(cycles, GSIZE_TO_POINTER(use->line)));
}

static int compare_lines(const void *first, const void *second, void *cycles)
{
    const struct line_use *a = first, *b = second;
    uint64_t of_a = cycles_of(cycles, a), of_b = cycles_of(cycles, b);
    if (of_a != of_b)
        return of_a > of_b ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void forget_half(struct line_uses *table)
{
    g_autoptr(GHashTable) cycles = g_hash_table_new(NULL, NULL);
    struct line_use *uses = (struct line_use *)table->uses->data;
    for (unsigned i = 0; i < table->uses->len; i++)
        g_hash_table_insert(cycles, GSIZE_TO_POINTER(uses[i].line),
                            GSIZE_TO_POINTER(cycles_of(cycles, &uses[i]) + uses[i].cycles));
    g_array_sort_with_data(table->uses, compare_lines, cycles);
    g_array_set_size(table->uses, MAX_LINE_USES / 2);
    memset(table->index, 0, sizeof table->index);
    for (unsigned i = 0; i < table->uses->len; i++)
        *slot_of(table, &uses[i]) = (uint16_t)(i + 1);
}

struct line_use *line_uses_find(struct line_uses *table, const struct line_use *key)
{
    uint16_t *slot = slot_of(table, key);
    if (unlikely(!*slot)) {
        if (table->uses->len == MAX_LINE_USES) {
            forget_half(table);
            slot = slot_of(table, key);
        }
        *slot = (uint16_t)g_array_append_vals(table->uses, key, 1)->len;
    }
    return &g_array_index(table->uses, struct line_use, *slot - 1);
}
