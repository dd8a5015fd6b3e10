#include "trace/live/file_numbers.h"

#include <glib.h>
#include <stdbool.h>

struct file {
    gint64 id;
    uint64_t number;
    unsigned first_user; /* a process */
    bool was_created;
};

struct file_numbers {
    GHashTable *known;
    uint64_t count;
    GHashTable *keys; /* children's ids and connections' keys, to their numbers */
};

struct file_numbers *file_numbers_new(void)
{
    struct file_numbers numbers = {
        .known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .keys = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&numbers, sizeof numbers);
}

void file_numbers_free(struct file_numbers *numbers)
{
    g_hash_table_unref(numbers->known);
    g_hash_table_unref(numbers->keys);
    g_free(numbers);
}

static uint64_t number_key(GHashTable *keys, uint64_t key)
{
    if (!g_hash_table_contains(keys, GSIZE_TO_POINTER(key)))
        g_hash_table_insert(keys, GSIZE_TO_POINTER(key),
                            GUINT_TO_POINTER(g_hash_table_size(keys) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(keys, GSIZE_TO_POINTER(key)));
}

void file_numbers_apply(struct file_numbers *numbers, unsigned process, struct system_call *call)
{
    if ((call->class == CALL_LINK || call->class == CALL_WAIT) && call->offset)
        call->offset = number_key(numbers->keys, call->offset);
    if (!call->file_id)
        return;
    struct file *file = g_hash_table_lookup(numbers->known, &(gint64){(gint64)call->file_id});
    if (!file) {
        struct file first = {(gint64)call->file_id, ++numbers->count, process, false};
        file = g_memdup2(&first, sizeof first);
        g_hash_table_add(numbers->known, file);
    } else if (call->class == CALL_CREATE && (file->was_created || file->first_user == process)) {
        /* Otherwise it is the same file: one process's trace may be delivered ahead of another's.
         */
        file->number = ++numbers->count;
    }
    file->was_created |= call->class == CALL_CREATE;
    call->file_id = file->number;
}
