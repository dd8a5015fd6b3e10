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
};

struct file_numbers *file_numbers_new(void)
{
    struct file_numbers numbers = {
        .known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return g_memdup2(&numbers, sizeof numbers);
}

void file_numbers_free(struct file_numbers *numbers)
{
    g_hash_table_unref(numbers->known);
    g_free(numbers);
}

void file_numbers_apply(struct file_numbers *numbers, unsigned process, struct system_call *call)
{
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
