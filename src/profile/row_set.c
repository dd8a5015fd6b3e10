#include "profile/row_set.h"

#include "base/hot.h"
#include "profile/profile.h"

static guint hash_row(const void *key)
{
    const struct profile_row *row = key;
    uint64_t hash = scatter(row->address);
    for (unsigned i = 0; i < row->code_size; i++)
        hash = scatter(hash + row->code[i]);
    return (guint)(hash >> 32);
}

static gboolean rows_equal(const void *first, const void *second)
{
    const struct profile_row *a = first, *b = second;
    return a->object == b->object && a->address == b->address && a->code_size == b->code_size &&
           memcmp(a->code, b->code, a->code_size) == 0;
}

GHashTable *row_set_new(void)
{
    return g_hash_table_new(hash_row, rows_equal);
}
